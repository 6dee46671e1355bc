/* Which instructions this x86 processor has, and its system saves the registers for. */
#ifndef MINDCC_X86_H
#define MINDCC_X86_H

#if !defined(__x86_64__) && !defined(_M_X64)
#error "This model was compiled for x86-64. Give mindcc the --target that this compiler builds for."
#endif

#include "base.h"

enum { MC_EAX, MC_EBX, MC_ECX, MC_EDX };

MC_INLINE uint32_t mc_cpuid(int leaf, int part, int where) {
  int found[4];
#if MC_GNU
  __asm__("cpuid" : "=a"(found[0]), "=b"(found[1]), "=c"(found[2]), "=d"(found[3]) : "a"(leaf), "c"(part));
#else
  __cpuidex(found, leaf, part);
#endif
  return (uint32_t)found[where];
}

/* Whether CPUID reports all of `bits`. */
static inline bool mc_x86_has(int leaf, int part, int where, uint32_t bits) {
  if (mc_cpuid(0, 0, MC_EAX) < (uint32_t)leaf || (part && mc_cpuid(leaf, 0, MC_EAX) < (uint32_t)part)) return false;
  return (mc_cpuid(leaf, part, where) & bits) == bits;
}

static inline bool mc_x86_saves(uint32_t registers) {
#if MC_GNU
  uint32_t saved, others;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(others) : "c"(0));
#else
  const uint32_t saved = (uint32_t)_xgetbv(0);
#endif
  return (saved & registers) == registers;
}

static inline bool mc_runs_avx2(void) {
  const uint32_t fma_osxsave_avx_f16c = 1u << 12 | 1u << 27 | 1u << 28 | 1u << 29;
  return mc_x86_has(1, 0, MC_ECX, fma_osxsave_avx_f16c) && mc_x86_has(7, 0, MC_EBX, 1u << 5) && mc_x86_saves(0x06);
}

static inline bool mc_runs_avx512(void) {
  const uint32_t f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
  return mc_runs_avx2() && mc_x86_has(7, 0, MC_EBX, f_dq_bw_vl) && mc_x86_saves(0xe6);
}

static inline bool mc_runs_avxvnni(void) { return mc_runs_avx2() && mc_x86_has(7, 1, MC_EAX, 1u << 4); }
static inline bool mc_runs_avx512vnni(void) { return mc_runs_avx512() && mc_x86_has(7, 0, MC_ECX, 1u << 11); }
static inline bool mc_runs_avx512bf16(void) { return mc_runs_avx512vnni() && mc_x86_has(7, 1, MC_EAX, 1u << 5); }

/* Linux saves the tiles only for a process that has asked: arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA). */
static inline bool mc_runs_amx(void) {
  const uint32_t bf16_tile_int8 = 1u << 22 | 1u << 24 | 1u << 25;
  if (!mc_runs_avx512bf16() || !mc_x86_saves(0x60000) || !mc_x86_has(7, 0, MC_EDX, bf16_tile_int8)) return false;
#ifdef __linux__
  long refusal = 158;
  __asm__ volatile("syscall" : "+a"(refusal) : "D"(0x1023L), "S"(18L) : "rcx", "r11", "memory");
  if (refusal) return false;
#endif
  return true;
}

#endif
