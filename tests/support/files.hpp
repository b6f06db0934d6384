// Files and programs, as tests need them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace testing {

/// A file of the repository, such as "configs/royal_family.json".
std::filesystem::path source_file(const std::string& name);

/// A file under $WORDLOOM_DATA. Without it the test program ends, and is reported as skipped.
std::filesystem::path data_file(const std::string& name);

/// The path of a built program, such as "train".
std::string program(const std::string& name);

[[noreturn]] void skip(const std::string& reason);

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// An empty folder that is removed afterwards.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;

  /// Runs a bash command in the folder, with the built programs first on the PATH.
  Outcome run(const std::string& command) const;

 private:
  std::filesystem::path path_;
};

}  // namespace testing
