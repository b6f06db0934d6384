// Running a test once for each instruction set.
#pragma once

#include "nn/cpu/simd.hpp"
//
#include <hwy/targets.h>

#include "tests/support/catch.hpp"

namespace testing {

template <class Test>
void on_every_simd_target(Test test) {
  hwy::SetSupportedTargetsForTest(0);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    INFO("on " << hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace testing
