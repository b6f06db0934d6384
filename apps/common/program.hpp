// What every program does around its work: arguments in, an exit status out.
#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

namespace CLI {
class App;
}

namespace cli {

/// A wrong command line that only the program's body can notice.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Parses the arguments, runs `body` and returns the exit status: 0, 2 for a wrong command line, or
/// 1 for any other failure, which is told on stderr as "NAME: message". Adds --version.
int run_program(CLI::App& app, int argc, const char* const* argv,
                const std::function<void()>& body);

/// Writes to stdout at once. A full disk or a closed pipe is an error.
void print(std::string_view text);

}  // namespace cli
