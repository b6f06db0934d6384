// vectors align
#include "apps/common/terminal.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/project/drift.hpp"
#include "models/query/lexicon.hpp"
#include "models/query/neighbours.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;
using models::WordVectors;

std::vector<models::Match> look_up(const models::Dictionary& dictionary, const Lexicon& source,
                                   const Lexicon& target) {
  std::vector<models::Match> matches;
  for (const auto& [from, to] : dictionary) {
    const auto from_row = source.find(from);
    const auto to_row = target.find(to);
    if (from_row && to_row) matches.push_back({*from_row, *to_row});
  }
  if (matches.size() < dictionary.size()) {
    notice(fmt::format("left out {} of the dictionary's {} pairs for an unknown word",
                       dictionary.size() - matches.size(), dictionary.size()));
  }
  return matches;
}

// A word's count and its neighbours in one of the two files, as a row of a table and in JSON.
std::vector<std::string> describe_side(const WordVectors& vectors, Index row,
                                       const std::string& prefix, Json& json) {
  std::vector<std::string> words;
  for (const auto& neighbour : nearest(vectors, row, 5))
    words.emplace_back(vectors.word(neighbour.row));
  const Index count = vectors.vocabulary().count(row);
  json[prefix + "count"] = count > 0 ? Json(count) : Json();
  json[prefix + "neighbours"] = words;
  for (std::string& word : words) word = shortened(printable(word), 20);
  return {prefix.empty() ? "  in FILE" : "  in TARGET",
          count > 0 ? with_commas(count) + " times" : "", nn::join(words)};
}

Answer describe_drift(const WordVectors& source, const WordVectors& target,
                      const std::vector<models::Match>& matches, Index top) {
  auto moved = find_drift(source, target, matches);
  Answer answer{fmt::format("{} of them moved more than noise explains at their frequency\n",
                            moved.empty() ? "none" : with_commas(std::ssize(moved))),
                {{"beyond_noise", moved.size()}, {"moved", Json::array()}}};
  if (std::ssize(matches) < models::fewest_matches_for_drift) {
    answer.text = "these differ most, but they are too few to tell a change from noise\n";
    answer.json["beyond_noise"] = nullptr;
    for (const auto& match : matches) moved.push_back({match, NAN, NAN});
  }
  for (const auto& [match, usual, excess] :
       std::span(moved).first(std::min(top, std::ssize(moved)))) {
    const auto from = source.word(match.source);
    const auto to = target.word(match.target);
    Json json{
        {"word", from}, {"target", to}, {"similarity", nn::shortest_double(match.similarity)}};
    answer.text += "\n" +
                   printable(from == to ? std::string(from) : fmt::format("{} -> {}", from, to)) +
                   ": similarity " + four_places(match.similarity);
    if (!std::isnan(usual)) {
      answer.text +=
          fmt::format(", where {} is usual; {:.1f} deviations", four_places(usual), excess);
      json.update({{"usual_similarity", nn::shortest_double(usual)},
                   {"excess", nn::shortest_double(excess)}});
    }
    answer.text += "\n" + aligned({describe_side(source, match.source, "", json),
                                   describe_side(target, match.target, "target_", json)},
                                  "lrl");
    answer.json["moved"].push_back(json);
  }
  return answer;
}

}  // namespace

void align(const VectorsOptions& options) {
  if (options.out.empty() && !options.format.empty()) throw UsageError("--to needs --out");
  std::optional<Destination> destination;
  if (!options.out.empty()) {
    destination.emplace(output_path(options.out), options.format,
                        std::vector{options.file, options.target, options.dictionary},
                        options.overwrite);
  }
  const auto source = open_model(options.file);
  const auto target = open_model(options.target);
  auto matches = options.dictionary.empty()
                     ? shared_words(source.vectors, target.vectors)
                     : look_up(models::read_dictionary(options.dictionary, options.columns),
                               Lexicon(source), Lexicon(target));
  matches.resize(std::min(std::ssize(matches), options.limit.value_or(std::ssize(matches))));
  const auto [rotated, fitted] = models::align(source.vectors, target.vectors, matches);
  if (std::ssize(fitted) < rotated.dimensions()) {
    notice(fmt::format("{} words cannot fix a rotation of {} dimensions; part of it is arbitrary",
                       fitted.size(), rotated.dimensions()));
  }
  models::TrainedModel turned = source.with_only(rotated);
  turned.ngrams.reset();  // They still have the old axes.
  if (destination) destination->write(turned);

  double total = 0;
  for (const auto& match : fitted) total += match.similarity;
  const double mean = total / static_cast<double>(fitted.size());
  Answer answer{fmt::format("aligned on {} words, with a mean similarity of {}\n",
                            with_commas(std::ssize(fitted)), four_places(mean)),
                {{"aligned_on", fitted.size()}, {"mean_similarity", mean}}};
  const Answer drift = describe_drift(rotated, target.vectors, fitted, options.top);
  answer.text += drift.text;
  answer.json.update(drift.json);
  tell(answer, options, false);
}

}  // namespace cli::commands
