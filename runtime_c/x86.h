/* Which instructions this x86 processor has, and its system saves the registers for. */
#ifndef MINDCC_X86_H
#define MINDCC_X86_H

#ifndef __x86_64__
#error "This model was compiled for x86-64. Give mindcc the --target that this compiler builds for."
#endif

#include <cpuid.h>

#include "base.h"

static inline bool mc_x86_has(unsigned leaf_7, unsigned saved_registers) {
  const unsigned leaf_1 = bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C;
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & leaf_1) != leaf_1) return false;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & leaf_7) != leaf_7) return false;
  __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  return (a & saved_registers) == saved_registers;
}

static inline bool mc_runs_avx2(void) { return mc_x86_has(bit_AVX2, 0x06); }

static inline bool mc_runs_avx512(void) {
  return mc_x86_has(bit_AVX2 | bit_AVX512F | bit_AVX512DQ | bit_AVX512VL | bit_AVX512BW, 0xe6);
}

static inline bool mc_runs_avx512vnni(void) {
  unsigned a, b, c, d;
  return mc_runs_avx512() && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VNNI);
}

static inline bool mc_runs_avx512bf16(void) {
  unsigned a, b, c, d;
  return mc_runs_avx512vnni() && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & 1u << 5);
}

/* Linux saves the tiles only for a process that has asked: arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA). */
static inline bool mc_runs_amx(void) {
  const unsigned bf16_tile_int8 = 1u << 22 | 1u << 24 | 1u << 25;
  unsigned a, b, c, d;
  if (!mc_runs_avx512bf16() || !mc_x86_has(0, 0x60000)) return false;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (d & bf16_tile_int8) != bf16_tile_int8) return false;
#ifdef __linux__
  long refusal = 158;
  __asm__ volatile("syscall" : "+a"(refusal) : "D"(0x1023L), "S"(18L) : "rcx", "r11", "memory");
  if (refusal) return false;
#endif
  return true;
}

#endif
