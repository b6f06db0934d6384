// What the tests of the train program share.
#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"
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

const std::string royal = "train --config " + source_file("configs/royal_family.json").string() +
                          " --set training.epochs=20 ";
const std::string quick = "train --set model.dimensions=8 --set training.epochs=2 ";

// Every file's name and checksum.
inline std::string listing(const Scratch& scratch, const std::string& folder) {
  return scratch.run("cd " + folder + " && find . -type f | sort | xargs cksum").out;
}

inline void check_refusal(const Outcome& outcome, const std::string& cause, int status = 1) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, contains(cause));
}

}  // namespace testing
