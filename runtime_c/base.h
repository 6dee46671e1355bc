/* Integer types, compiler hints and small helpers that every kernel uses. */
#ifndef MINDCC_BASE_H
#define MINDCC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the compiler has GCC's extensions. clang-cl does, and does not say so. */
#ifndef MC_GNU
#if defined(__GNUC__) || defined(__clang__)
#define MC_GNU 1
#else
#define MC_GNU 0
#endif
#endif

/* What kernels count in. A model whose indices could outgrow 32 bits names the wider type itself. */
#if defined(MC_INDEX)
typedef MC_INDEX mc_index;
#elif PTRDIFF_MAX > INT32_MAX
typedef int64_t mc_index;
#else
typedef int32_t mc_index;
#endif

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
#elif MC_GNU && defined(__OPTIMIZE__)
#define MC_INLINE static inline __attribute__((always_inline, unused))
#elif MC_GNU
#define MC_INLINE static inline __attribute__((unused))
#elif defined(_MSC_VER)
#define MC_INLINE static __forceinline
#else
#define MC_INLINE static inline
#endif

/* For rare cases, which stay out of the loops that call them. */
#if MC_GNU
#define MC_SELDOM static __attribute__((noinline, unused))
#else
#define MC_SELDOM static inline
#endif

/* For the functions that CUDA kernels call too. */
#if defined(__CUDACC__)
#define MC_SCALAR static inline __host__ __device__
#else
#define MC_SCALAR static inline
#endif

#if MC_GNU
#define MC_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define MC_NOINLINE __attribute__((noinline))
#define MC_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define MC_IS_CONSTANT(x) __builtin_constant_p(x)
#elif defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#define MC_ALIGNED(bytes) _Alignas(bytes)
#define MC_NOINLINE __declspec(noinline)
#define MC_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#define MC_IS_CONSTANT(x) 1
#else
#define MC_ALIGNED(bytes)
#define MC_NOINLINE
#define MC_PREFETCH(address) ((void)(address))
#define MC_IS_CONSTANT(x) 1
#endif

#if defined(__GNUC__) && (defined(__ELF__) || defined(__APPLE__))
#define MC_PRIVATE __attribute__((visibility("hidden")))
#else
#define MC_PRIVATE
#endif

/* The half-open range [begin, end). */
typedef struct {
  mc_index begin, end;
} mc_span;

MC_INLINE int64_t mc_min(int64_t a, int64_t b) { return a < b ? a : b; }
MC_INLINE int64_t mc_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* Part number `part` of `count` things that are cut into `parts`, no two of which differ by more than one. */
MC_INLINE mc_span mc_part(mc_index count, mc_index parts, mc_index part) {
  const mc_index least = count / parts, larger = count % parts;
  const mc_index begin = part * least + (part < larger ? part : larger);
  return (mc_span){begin, begin + least + (part < larger)};
}

/* The same for a span, but on odd turns the parts come in reverse. */
MC_INLINE mc_span mc_zigzag(mc_span span, mc_index parts, mc_index part, int64_t turn) {
  const mc_span within = mc_part(span.end - span.begin, parts, turn % 2 ? parts - 1 - part : part);
  return (mc_span){span.begin + within.begin, span.begin + within.end};
}

/* Starts reading a line into L2. The address may lie outside the object, where pointer arithmetic is undefined. */
MC_INLINE void mc_prefetch(const void *base, mc_index byte_offset) {
  MC_PREFETCH((const void *)((uintptr_t)base + (uintptr_t)byte_offset));
}

#endif
