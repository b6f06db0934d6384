#include "apps/common/program.hpp"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstring>

#include "apps/common/terminal.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/machine.hpp"

namespace cli {

int run_program(CLI::App& app, int argc, const char* const* argv,
                const std::function<void()>& body) {
  // These would end the process in mid-write. Ignored, they become errors that clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  nn::spare_address_space();
  const auto fail = [&](int status, std::string_view message) {
    const auto hint = status == 2 ? fmt::format("Try '{} --help'.\n", app.get_name()) : "";
    std::fputs(fmt::format("{}: {}\n{}", app.get_name(), printable(message), hint).c_str(), stderr);
    return status;
  };
  try {
    try {
      app.set_version_flag("--version", "Wordloom " WORDLOOM_VERSION);
      app.parse(argc, argv);
      body();
    } catch (const CLI::Success& request) {  // For help or the version.
      std::ostringstream answer;
      app.exit(request, answer);
      print(answer.str());
    }
    print("");
    return 0;
  } catch (const CLI::ParseError& error) {
    return fail(2, error.what());
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

void print(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw nn::Error("cannot write to standard output: {}", std::strerror(errno));
  }
}

}  // namespace cli
