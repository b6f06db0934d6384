// Chooses the Highway targets. A kernel file includes this before <hwy/foreach_target.h>.
#pragma once

// Kernels keep vectors in arrays, which SVE's sizeless types do not allow; NEON serves there.
// Other variants would add build time and no speed. Each version of Highway has more, so this
// lists what stays.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
