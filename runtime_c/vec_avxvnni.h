/* AVX2 with VNNI. A compiler's own macros would not tell: Clang sets none when a pragma asks for the instructions. */
#ifndef MINDCC_VEC_AVXVNNI_H
#define MINDCC_VEC_AVXVNNI_H

#include <immintrin.h>

#define MC_HAS_VNNI 1
#include "vec_avx2.h"

#endif
