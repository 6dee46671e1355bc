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

#endif
