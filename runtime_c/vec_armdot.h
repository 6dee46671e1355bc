/* NEON with the dot product of bytes.

   Instructions beyond ARMv8.0 are spelled as their codes, which need no flag and no particular assembler. */
#ifndef MINDCC_VEC_ARMDOT_H
#define MINDCC_VEC_ARMDOT_H

#include "vec_neon.h"

#define MC_HAS_SDOT 1

__asm__(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        ".set .Lmc_v\\n, \\n\n"
        ".endr");

/* The instruction `code` adds to `sum` what it makes of `a` and `b`. */
#define MC_ARM_ACCUMULATE(code, sum, a, b) \
  __asm__(".inst " #code " | (.Lmc_%2 << 16) | (.Lmc_%1 << 5) | .Lmc_%0" : "+w"(sum) : "w"(a), "w"(b))

#endif
