#include "apps/vectors/query_lines.hpp"

#include <unistd.h>

#include <algorithm>

#include "apps/vectors/output/notices.hpp"
#include "models/io/unicode.hpp"

namespace cli {
namespace {

bool read_query(std::string& line) {
  constexpr std::size_t longest = 16 << 20;
  line.clear();
  for (int byte = 0; (byte = std::getchar()) != '\n'; line += static_cast<char>(byte)) {
    if (byte == EOF) return !line.empty();
    if (line.size() == longest) throw nn::Error("a query is longer than {} MiB", longest >> 20);
  }
  return true;
}

}  // namespace

void check_input_is_free(const VectorsOptions& options) {
  if (options.file == "-") throw UsageError("standard input cannot hold vectors and queries too");
}

void answer_lines(const VectorsOptions& options, const char* usage,
                  const std::function<Answer(const std::string& line)>& answer_to) {
  const bool typed = isatty(STDIN_FILENO) != 0;
  if (typed) notice(fmt::format("type {} on each line; Ctrl-D ends", usage));
  const auto prompt = [&] { return !typed || std::fputs("> ", stderr) >= 0; };
  nn::Index failures = 0;
  nn::Index asked = 0;
  for (std::string whole; prompt() && read_query(whole);) {
    const std::string line(models::trim(whole));
    if (line.empty()) continue;
    Answer answer;
    try {
      answer = answer_to(line);
      const bool is_list = std::ranges::count(answer.text, '\n') > 1;
      if (asked > failures && !typed && is_list) answer.text.insert(0, 1, '\n');
    } catch (const nn::Error& error) {
      ++failures;
      notice(error.what());
      answer.json = {{"query", line}, {"error", error.what()}};
    }
    ++asked;
    answer.print(options.json);
  }
  if (typed) std::fputs("\n", stderr);
  if (failures > 0 && !typed) throw nn::Error("{} of {} queries failed", failures, asked);
}

}  // namespace cli
