/* Integer types, compiler hints and small helpers that every kernel uses. */
#ifndef MINDCC_BASE_H
#define MINDCC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MC_PRAGMA(text) _Pragma(#text)

/* For C99. `claim` is an identifier, which the compiler shows if the condition fails. */
#define MC_STATIC_ASSERT(claim, condition) typedef char mc_##claim[(condition) ? 1 : -1]

/* UNROLL goes before a `for` with a constant trip count of at most 64, and unrolls it fully.
   UNROLL_BY(n) goes before any `for`. */
#if defined(__CUDACC__)
#define UNROLL MC_PRAGMA(unroll)
#define UNROLL_BY(n) MC_PRAGMA(unroll n)
#elif defined(__clang__)
/* Both are hints, and a build with sanitizers or little optimisation may well decline them. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL MC_PRAGMA(clang loop unroll(full))
#define UNROLL_BY(n) MC_PRAGMA(clang loop unroll_count(n))
#elif defined(__GNUC__) && __GNUC__ >= 8
#define UNROLL MC_PRAGMA(GCC unroll 64)
#define UNROLL_BY(n) MC_PRAGMA(GCC unroll n)
#else
#define UNROLL
#define UNROLL_BY(n)
#endif

/* MC_INLINE includes `static`; the others are bare attributes. Unoptimised, inlined code would only fill the stack. */
#if defined(__CUDACC__)
#define MC_INLINE MC_SCALAR
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define MC_INLINE static inline __attribute__((always_inline, unused))
#elif defined(__GNUC__)
#define MC_INLINE static inline __attribute__((unused))
#else
#define MC_INLINE static inline
#endif

/* For the functions that CUDA kernels call too. */
#if defined(__CUDACC__)
#define MC_SCALAR static inline __host__ __device__
#else
#define MC_SCALAR static inline
#endif

#if defined(__GNUC__)
#define MC_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define MC_NOINLINE __attribute__((noinline))
#define MC_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define MC_ALIGNED(bytes)
#define MC_NOINLINE
#define MC_PREFETCH(address) ((void)(address))
#endif

#if defined(__GNUC__) && (defined(__ELF__) || defined(__APPLE__))
#define MC_PRIVATE __attribute__((visibility("hidden")))
#else
#define MC_PRIVATE
#endif

/* The half-open range [begin, end). */
typedef struct {
  int64_t begin, end;
} mc_span;

MC_INLINE int64_t mc_min(int64_t a, int64_t b) { return a < b ? a : b; }
MC_INLINE int64_t mc_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* Part number `part` of `count` things that are cut into `parts`, no two of which differ by more than one. */
MC_INLINE mc_span mc_part(int64_t count, int64_t parts, int64_t part) {
  const int64_t least = count / parts, larger = count % parts;
  return (mc_span){part * least + mc_min(part, larger), (part + 1) * least + mc_min(part + 1, larger)};
}

/* The same for a span, but on odd turns the parts come in reverse. */
MC_INLINE mc_span mc_zigzag(mc_span span, int64_t parts, int64_t part, int64_t turn) {
  const mc_span within = mc_part(span.end - span.begin, parts, turn % 2 ? parts - 1 - part : part);
  return (mc_span){span.begin + within.begin, span.begin + within.end};
}

/* Starts reading a line into L2. The address may lie outside the object, where pointer arithmetic is undefined. */
MC_INLINE void mc_prefetch(const void *base, int64_t byte_offset) {
  MC_PREFETCH((const void *)((uintptr_t)base + (uintptr_t)byte_offset));
}

#endif
