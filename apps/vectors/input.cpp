#include "apps/vectors/input.hpp"

#include <unistd.h>

#include "models/formats/load.hpp"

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

models::TrainedModel open_model(const std::string& path) {
  models::TrainedModel model = models::load_model(path);
  if (const nn::Index count = model.origin.repeated_words; count > 0)
    notice(fmt::format("{} has repeated words; kept the first of each and left out {}", path,
                       nn::with_commas(count)));
  if (const nn::Index count = model.origin.skipped_rows; count > 0)
    notice(fmt::format("{} has rows whose word is empty or ends in a line feed; skipped {}", path,
                       nn::with_commas(count)));
  return model;
}

std::vector<nn::Index> allowed_answers(models::Lexicon lexicon, const VectorsOptions& options) {
  if (options.word_list.empty() && options.min_count == 0) return {};
  std::vector<nn::Index> rows = nn::in_order(lexicon.vectors().size());
  if (!options.word_list.empty()) rows = listed_rows(lexicon, options.word_list, false);
  std::ranges::sort(rows);
  const auto counts = lexicon.vectors().vocabulary().counts();
  if (options.min_count > 0 && std::ranges::max(counts) == 0)
    throw nn::Error(
        "{} has no counts for --min-count; give an output folder of train, or use --among",
        options.file);
  std::erase_if(rows, [&](nn::Index row) { return counts[row] < options.min_count; });
  if (rows.empty())
    throw nn::Error("--min-count {} leaves no word to answer with", options.min_count);
  return rows;
}

std::vector<nn::Index> listed_rows(models::Lexicon& lexicon, const std::string& path,
                                   bool may_build) {
  models::ByteReader bytes(path);
  models::TextReader reader(bytes);
  std::vector<nn::Index> rows;
  std::set<std::string, std::less<>> taken;
  std::vector<std::string> unknown;
  for (std::string line; reader.read_line(line);) {
    const std::string_view word = models::trim(line);
    if (word.empty()) continue;
    const auto row = may_build ? lexicon.find_or_build(word) : lexicon.find(word);
    if (!row) unknown.emplace_back(word);
    if (row && taken.emplace(lexicon.vectors().word(*row)).second) rows.push_back(*row);
  }
  if (rows.empty()) throw nn::Error("{} has no known word; give one word on each line", path);
  if (!unknown.empty())
    notice(fmt::format("left out {} unknown words of {}: {}", nn::with_commas(std::ssize(unknown)),
                       path, shortened(printable(nn::join(unknown)), 200)));
  return rows;
}

models::CorpusOptions with_settings(const models::CorpusOptions& source,
                                    const std::vector<std::string>& settings,
                                    std::vector<std::string> more) {
  more.insert(more.end(), {"format", "delimiter", "encoding", "invalid_bytes", "skip_characters"});
  for (std::string& key : more) key.insert(0, "corpus.");
  models::Config config{.corpus = source};
  for (const std::string& setting : settings) {
    const std::string key = setting.substr(0, setting.find('='));
    if (key == setting || std::ranges::count(more, key) == 0)
      throw UsageError(
          fmt::format("--set takes KEY=VALUE for {}; the model decides the rest", nn::join(more)));
    config.set(key, setting.substr(key.size() + 1));
  }
  config.corpus.path = source.path;
  if (config.corpus.delimiter == "\\t") config.corpus.delimiter = "\t";
  if (config.corpus.delimiter == "") throw UsageError("corpus.delimiter cannot be empty");
  return config.corpus;
}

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
