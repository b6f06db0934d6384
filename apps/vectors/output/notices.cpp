#include "apps/vectors/output/notices.hpp"

#include <algorithm>
#include <set>

#include "apps/common/program.hpp"
#include "apps/common/terminal.hpp"
#include "models/config/config.hpp"
#include "models/io/bytes.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"

namespace cli {

void notice(std::string_view message) {
  std::fputs(("vectors: " + printable(message) + "\n").c_str(), stderr);
}

models::VectorFile open_vectors(const std::string& path) {
  auto file = models::load_vector_file(path);
  if (file.repeated_words > 0) {
    notice(fmt::format("{} has repeated words; kept the first of each and left out {}", path,
                       nn::with_commas(file.repeated_words)));
  }
  if (file.skipped_rows > 0) {
    notice(fmt::format("{} has rows whose word is empty or ends in a line feed; skipped {}", path,
                       nn::with_commas(file.skipped_rows)));
  }
  return file;
}

void tell_guests(const models::Lexicon& lexicon) {
  const auto& notes = lexicon.notes();
  if (!notes.built.empty())
    notice("built from n-grams, having never seen: " +
           shortened(printable(nn::join(notes.built)), 200));
  if (!notes.unknown.empty()) notice("left out the unknown words " + nn::join(notes.unknown));
}

std::vector<nn::Index> listed_rows(const models::Lexicon& lexicon, const std::string& path,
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
  more.insert(more.end(), {"format", "encoding", "invalid_bytes", "skip_characters"});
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
  return config.corpus;
}

}  // namespace cli
