/* Which instructions this Arm processor has. Where no system tells, those that the compiler was told of. */
#ifndef MINDCC_ARM_H
#define MINDCC_ARM_H

#ifndef __aarch64__
#error "This model was compiled for AArch64. Give mindcc the --target that this compiler builds for."
#endif

#include "system.h"

#if defined(__linux__)
#include <sys/auxv.h>
#define MC_ARM_HAS(vector, bit, name, number, is_built_for) (getauxval(vector) >> (bit) & 1)
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#define MC_ARM_HAS(vector, bit, name, number, is_built_for) mc_sysctl_flag("hw.optional.arm.FEAT_" name)

static inline bool mc_sysctl_flag(const char *name) {
  int flag = 0;
  return !sysctlbyname(name, &flag, &(size_t){sizeof flag}, NULL, 0) && flag;
}
#elif defined(MC_WINDOWS)
#define MC_ARM_HAS(vector, bit, name, number, is_built_for) IsProcessorFeaturePresent(number)
#else
#define MC_ARM_HAS(vector, bit, name, number, is_built_for) (is_built_for)
#endif

#ifdef __ARM_FEATURE_DOTPROD
#define MC_BUILT_FOR_DOT true
#else
#define MC_BUILT_FOR_DOT false
#endif

static inline bool mc_runs_armdot(void) { return MC_ARM_HAS(AT_HWCAP, 20, "DotProd", 43, MC_BUILT_FOR_DOT); }
static inline bool mc_runs_armi8mm(void) { return mc_runs_armdot() && MC_ARM_HAS(AT_HWCAP2, 13, "I8MM", 66, false); }
static inline bool mc_runs_armbf16(void) { return mc_runs_armi8mm() && MC_ARM_HAS(AT_HWCAP2, 14, "BF16", 68, false); }

#endif
