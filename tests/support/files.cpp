#include "tests/support/files.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

namespace testing {
namespace fs = std::filesystem;

fs::path source_file(const std::string& name) { return fs::path(SOURCE_FOLDER) / name; }

fs::path data_file(const std::string& name) {
  const char* folder = std::getenv("WORDLOOM_DATA");
  if (folder == nullptr || !fs::exists(fs::path(folder) / name)) skip("no $WORDLOOM_DATA/" + name);
  return fs::absolute(folder) / name;
}

std::string program(const std::string& name) { return PROGRAM_FOLDER "/" + name; }

void skip(const std::string& reason) {
  std::cerr << "skipped: " << reason << '\n';
  std::_Exit(77);
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "wordloom-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string Scratch::read(const std::string& name) const {
  const std::ifstream file(path_ / name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + (path_ / name).string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

Outcome Scratch::run(const std::string& command) const {
  const Scratch capture;
  capture.write("script",
                "cd '" + path_.string() + "'\nPATH='" PROGRAM_FOLDER "':$PATH\n" + command);
  const std::string line =
      "cd '" + capture.path_.string() + "' && bash script </dev/null >out 2>err";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), capture.read("out"),
          capture.read("err")};
}

}  // namespace testing
