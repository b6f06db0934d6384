// Chooses the Highway targets. A kernel file includes this before <hwy/foreach_target.h>.
#pragma once

// Kernels keep vectors in arrays, which SVE's sizeless types do not allow; NEON serves there.
// SSSE3 and the AVX-512 variants after the first would add build time and no speed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
