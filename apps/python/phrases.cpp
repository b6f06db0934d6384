// The library's phrase finder, for gensim's Phrases.
#include "models/corpus/phrases.hpp"

#include "apps/python/bindings.hpp"
#include "models/corpus/builder.hpp"

namespace python {
namespace {

// Each word with the next that is no connector, as a sentence of two: "bank of england" gives
// "bank" and "of_england".
models::Spool pairs_across(models::Scan& scan, const std::vector<bool>& is_connector,
                           const std::string& delimiter) {
  models::Spool pairs;
  nn::Id first = -1;
  std::string between;
  scan.spool.for_each([&](const std::vector<nn::Id>& ids) {
    for (const nn::Id id : ids) {
      if (id >= 0 && is_connector[id]) {
        between.append(scan.words.word(id)).append(delimiter);
        continue;
      }
      if (first >= 0 && id >= 0) {
        const nn::Id second =
            between.empty() ? id : scan.words.add(between.append(scan.words.word(id)));
        for (const nn::Id one : {first, second, -1}) pairs.push(one);
      }
      first = id;
      between.clear();
    }
  });
  pairs.flush();
  return pairs;
}

// Adds the counts of words and of joined pairs to `counts`, and returns the number of tokens.
Index count_phrases(const nb::object& records, const std::vector<std::string>& connectors,
                    const std::string& delimiter, const nb::dict& counts) {
  Iterated corpus(records, false);
  models::Scan scan;
  models::PairCounts pairs;
  std::vector<bool> is_connector;
  {
    const Unlock unlock;
    Interrupts interrupts;
    scan = scan_through(models::Pipeline(), {}, corpus.supply());
    is_connector.resize(scan.words.size());
    for (const std::string& word : connectors) {
      if (const auto id = scan.words.find(word)) is_connector[*id] = true;
    }
    if (!connectors.empty()) scan.spool = pairs_across(scan, is_connector, delimiter);
    pairs = count_pairs(scan.spool, 1, [&] { interrupts.check(); });
  }
  const auto add = [&](std::string_view text, Index count) {
    const nb::str key(text.data(), text.size());
    const nb::handle before = PyDict_GetItem(counts.ptr(), key.ptr());
    counts[key] = before.is_valid() ? before + nb::int_(count) : nb::int_(count);
  };
  for (nn::Id id = 0; id < std::ssize(scan.counts); ++id) {
    if (!is_connector[id]) add(scan.words.word(id), scan.counts[id]);
  }
  std::ranges::sort(pairs.frequent);  // A hash map's order changes from run to run.
  std::string joined;
  for (const auto& [pair, count] : pairs.frequent)
    add(joined.assign(scan.words.word(pair.first))
            .append(delimiter)
            .append(scan.words.word(pair.second)),
        count);
  return scan.tokens.read;
}

}  // namespace

void bind_phrases(nb::module_& module) {
  module.def("count_phrases", count_phrases);
  module.def("phrase_score", [](bool is_npmi, double first, double second, double both,
                                double min_count, double distinct, double tokens) {
    using enum models::PhraseScore;
    return phrase_score(is_npmi ? npmi : mikolov, first, second, both,
                        {min_count, distinct, tokens});
  });
}

}  // namespace python
