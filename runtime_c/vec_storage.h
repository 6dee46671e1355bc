/* Vectors to and from the narrower types in which tensors are stored, and the transposition of a square of them.

   A target's header may define the functions of the first part itself, and says so with MC_HAS_OWN_CONVERSIONS. */
#ifndef MINDCC_VEC_STORAGE_H
#define MINDCC_VEC_STORAGE_H

#include <string.h>

#include "scalar.h"
#include "vec_integer.h"

#ifndef MC_HAS_OWN_CONVERSIONS

#define MC_RETURN_CONVERTED(element)                  \
  float lanes[LANES];                                 \
  for (int i = 0; i < LANES; i++) lanes[i] = element; \
  return vload(lanes)

#define MC_STORE_CONVERTED(vector, element) \
  float lanes[LANES];                       \
  vstore(lanes, vector);                    \
  for (int i = 0; i < LANES; i++) p[i] = element

MC_INLINE vf32 vsplat_f16(uint16_t half) { return vsplat(mc_from_f16(half)); }
MC_INLINE vf32 vfrom_f16(const uint16_t *p) { MC_RETURN_CONVERTED(mc_from_f16(p[i])); }
MC_INLINE vf32 vfrom_bf16(const uint16_t *p) { MC_RETURN_CONVERTED(mc_from_bf16(p[i])); }
MC_INLINE vf32 vfrom_bytes(const uint8_t *p) { MC_RETURN_CONVERTED((float)p[i]); }
MC_INLINE void vto_f16(uint16_t *p, vf32 v) { MC_STORE_CONVERTED(v, mc_to_f16(lanes[i])); }
MC_INLINE void vto_bf16(uint16_t *p, vf32 v) { MC_STORE_CONVERTED(v, mc_to_bf16(lanes[i])); }
MC_INLINE void vto_bytes(uint8_t *p, vmask v) { MC_STORE_CONVERTED(vselect(v, vsplat(1), vzero()), lanes[i] != 0); }

#undef MC_RETURN_CONVERTED
#undef MC_STORE_CONVERTED

MC_INLINE void vtranspose(vf32 square[LANES]) {
  float rows[LANES][LANES], columns[LANES][LANES];
  for (int i = 0; i < LANES; i++) vstore(rows[i], square[i]);
  for (int i = 0; i < LANES; i++)
    for (int j = 0; j < LANES; j++) columns[j][i] = rows[i][j];
  for (int i = 0; i < LANES; i++) square[i] = vload(columns[i]);
}

#endif

MC_INLINE vf32 vsplat_bf16(uint16_t half) { return vsplat(mc_from_bf16(half)); }
MC_INLINE vf32 vfrom_u8(const uint8_t *p) { return vfrom_bytes(p); }
MC_INLINE vmask vfrom_bool(const bool *p) { return vne(vfrom_bytes((const uint8_t *)p), vzero()); }
MC_INLINE void vto_bool(bool *p, vmask v) { vto_bytes((uint8_t *)p, v); }

/* vload_f16, vstore_f16 and their like touch only the first `lanes` elements. */
#define MC_DEFINE_ACCESS(name, element, vector)                       \
  MC_INLINE vector vload_##name(const element *p, int64_t lanes) {    \
    element whole[LANES] = {0};                                       \
    if (lanes == LANES) return vfrom_##name(p);                       \
    for (int64_t i = 0; i < lanes && i < LANES; i++) whole[i] = p[i]; \
    return vfrom_##name(whole);                                       \
  }                                                                   \
  MC_INLINE void vstore_##name(element *p, vector v, int64_t lanes) { \
    element whole[LANES];                                             \
    if (lanes == LANES) {                                             \
      vto_##name(p, v);                                               \
      return;                                                         \
    }                                                                 \
    vto_##name(whole, v);                                             \
    for (int64_t i = 0; i < lanes && i < LANES; i++) p[i] = whole[i]; \
  }

MC_DEFINE_ACCESS(f16, uint16_t, vf32)
MC_DEFINE_ACCESS(bf16, uint16_t, vf32)
MC_DEFINE_ACCESS(u8, uint8_t, vf32)
MC_DEFINE_ACCESS(i8, int8_t, vf32)
MC_DEFINE_ACCESS(bool, bool, vmask)

#undef MC_DEFINE_ACCESS

MC_INLINE void vfill_halves(uint16_t *to, uint16_t bits, int64_t lanes) {
  for (int64_t i = 0; i < lanes; i++) to[i] = bits;
}

MC_INLINE void vcopy_halves(uint16_t *to, const uint16_t *from, int64_t lanes) {
  if (lanes == LANES) memmove(to, from, LANES * sizeof *to);
  else
    for (int64_t i = 0; i < lanes; i++) to[i] = from[i];
}

#define MC_DEFINE_ROUNDING(name, element) \
  MC_INLINE vf32 vround_##name(vf32 v) {  \
    element narrow[LANES];                \
    vto_##name(narrow, v);                \
    return vfrom_##name(narrow);          \
  }

MC_DEFINE_ROUNDING(f16, uint16_t)
MC_DEFINE_ROUNDING(bf16, uint16_t)
MC_DEFINE_ROUNDING(u8, uint8_t)
MC_DEFINE_ROUNDING(i8, int8_t)

#undef MC_DEFINE_ROUNDING

#endif
