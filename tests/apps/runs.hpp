// What the tests of stopping and resuming share.
#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/topics.hpp"

namespace testing {

const std::string train =
    "train --corpus text --set model.dimensions=20 --set training.epochs=4 --set "
    "training.subsample=0 ";
const std::string saving = "--set training.checkpoint_seconds=0 ";

inline void check_same_result(const Scratch& scratch, const std::string& a, const std::string& b) {
  for (const char* name : {"/vectors.bin", "/model.safetensors", "/history.csv"}) {
    INFO(name);
    CHECK((scratch.read(a + name) == scratch.read(b + name)));
  }
}

}  // namespace testing
