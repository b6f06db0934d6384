// Names mean nothing; and where there is no signal, there is no score.
#include <set>

#include "models/models.hpp"
#include "tests/laws/laws.hpp"

namespace laws::scores {

constexpr Index catalogue = 60;

// Lines of "session,time,item", in the order of the names within a time. Times may be all tied,
// partly tied, or apart. With `has_topics`, a session keeps mostly to one fifth of the catalogue.
Words events(nn::Random random, Index sessions, Index tie, bool has_topics) {
  Words lines;
  for (Index session = 0; session < sessions; ++session) {
    const Index topic = random.below(5);
    std::set<std::pair<Index, Index>> drawn;
    for (Index i = 0; i < 12; ++i) {
      const Index any = random.below(catalogue);
      drawn.emplace(i / tie, has_topics && random.below(4) > 0 ? any / 5 * 5 + topic : any);
    }
    for (const auto& [time, item] : drawn)
      lines.push_back(fmt::format("{},{},{}", session, time, 100 + item));
  }
  return lines;
}

Index tie_of(Index seed) { return std::array{1, 4, 7, 12}[seed % 4]; }

Case log_case(Index seed, bool has_topics) {
  nn::Random random(seed);
  Case one{seed,
           events(random.fork(1), 300, tie_of(seed), has_topics),
           {"corpus.group_by=1", "corpus.order_by=2", "training.threads=1", "training.epochs=8",
            "model.dimensions=16"}};
  for (const char* setting : {"model.type=cbow", "model.window=1", "model.negatives=5"}) {
    if (random.below(3) == 0) one.settings.emplace_back(setting);
  }
  return one;
}

models::SessionScore score(const Case& one, const Words& held_out, Index seed = 1) {
  const Scratch scratch;
  const auto model = trained(one.config(scratch, {fmt::format("training.seed={}", seed)}));
  models::CorpusOptions source = models::Sessions::source_like(model);
  source.path = scratch.write("held_out", nn::join(held_out, "\n")).string();
  return models::Sessions(source).score(model);
}

// In another order of the alphabet, and of the rows.
Words renamed(const Words& lines, Index seed, bool renames) {
  const auto names = nn::Random(seed).permutation(catalogue);
  Words changed;
  for (const Index row : nn::Random(seed).permutation(std::ssize(lines))) {
    const std::string& line = lines[row];
    const std::size_t at = line.rfind(',') + 1;
    changed.push_back(
        renames ? fmt::format("{}n{}", line.substr(0, at), names[std::stoi(line.substr(at)) - 100])
                : line);
  }
  return changed;
}

// The same events as another program might save them, and the settings that say how. Each bit of
// `form` is one habit.
Case saved_otherwise(const Case& plain, Index form) {
  const std::string delimiter = (form & 1) != 0 ? "::" : ",";
  const bool has_day_first = (form & 2) != 0;
  const bool has_float_ids = (form & 4) != 0;
  const bool has_views = (form & 8) != 0;
  Case other{plain.seed, {}, plain.settings};
  other.settings.insert(other.settings.end(), {"corpus.delimiter=" + delimiter, "corpus.column=3"});
  if (has_day_first) other.settings.emplace_back("corpus.time_format=%d/%m/%Y");
  if (has_views) other.settings.emplace_back("corpus.where=4=sale");
  nn::Random random(plain.seed);
  for (const std::string& line : plain.lines) {
    const std::size_t first = line.find(',');
    const int time = std::stoi(line.substr(first + 1));
    // The days fall as the months rise, so as text, dates with the day first are out of order.
    const std::string date = has_day_first ? fmt::format("{}/{:02}/2024", 28 - time, 1 + time)
                                           : fmt::format("2024-{:02}-{}", 1 + time, 28 - time);
    Words cells{line.substr(0, first), date, line.substr(line.rfind(',') + 1), "sale"};
    if (has_float_ids && random.below(2) == 0) cells[2] += ".0";
    other.lines.push_back(nn::join(cells, delimiter));
    if (has_views)
      other.lines.push_back(nn::join(Words{cells[0], cells[1], "7", "view"}, delimiter));
  }
  return other;
}

// A smaller case would be a noisier one, so these are not shrunk.
TEST_CASE("on random sessions, every score is at chance", "[scores]") {
  const Index seed = GENERATE(range(0, 12));
  const auto result =
      score(log_case(seed, false), events(nn::Random(~seed), 400, tie_of(seed), false));
  for (const auto& ranking : result.rankings) {
    INFO("seed " << seed << ", " << ranking.name);
    // Four standard errors of the 4,400 steps.
    CHECK(std::abs(ranking.hit_rate - 10.0 / (catalogue - 1)) < 0.023);
  }
}

TEST_CASE("other names move no score beyond the spread of seeds, and other rows none at all",
          "[scores]") {
  const Index seed = GENERATE(range(0, 8));
  INFO("seed " << seed);
  Case one = log_case(seed, true);
  const Words held_out = events(nn::Random(~seed), 400, tie_of(seed), true);
  std::vector<double> by_seed;
  for (Index i = 1; i <= 5; ++i) by_seed.push_back(score(one, held_out, i).rankings[0].hit_rate);
  const auto [least, most] = std::ranges::minmax(by_seed);
  CHECK(least > 0.3);

  one.lines = renamed(one.lines, seed, false);
  CHECK(score(one, renamed(held_out, seed, false)).rankings[0].hit_rate == by_seed[0]);
  // New names also draw the ties anew, so they count as two seeds.
  one.lines = renamed(one.lines, seed, true);
  const double now = score(one, renamed(held_out, seed, true)).rankings[0].hit_rate;
  CHECK(now >= least - 2 * (most - least));
  CHECK(now <= most + 2 * (most - least));
}

TEST_CASE("how a log was saved changes no answer", "[scores]") {
  const Index form = GENERATE(range(1, 16));
  INFO("form " << form);
  // So that each habit meets each amount of ties.
  const Case one = log_case(form + form / 4, true);
  const Scratch scratch;
  const auto usual = trained(saved_otherwise(one, 0).config(scratch));
  const auto other = trained(saved_otherwise(one, form).config(scratch));
  const Words queries = queries_for(one, usual);
  CHECK(other.vectors.size() == catalogue);
  CHECK_NOTHROW(expect_same(answers(usual, queries), answers(other, queries)));
}

TEST_CASE("on random words, analogies and rated pairs are at chance, whatever their names",
          "[scores]") {
  const Index seed = GENERATE(range(0, 4));
  INFO("seed " << seed);
  nn::Random random(seed);
  const auto word = [&] { return fmt::format("w{}", 100 + random.below(catalogue)); };
  Case one{seed, Words(400), {"training.threads=1", "training.epochs=5", "model.dimensions=16"}};
  one.settings.emplace_back(seed % 2 == 0 ? "model.type=cbow" : "model.type=skip_gram");
  for (std::string& line : one.lines) {
    for (int i = 0; i < 10; ++i) line += word() + " ";
  }
  // The answers follow the alphabet, so an order that came from the names would score.
  models::WordPairs pairs;
  models::Analogies analogies{{{"", {}}}};
  for (int i = 0; i < 1000; ++i) {
    const std::string a = word();
    const std::string b = word();
    const int gap = std::stoi(a.substr(1)) - std::stoi(b.substr(1));
    const auto next = [](const std::string& of) {
      return fmt::format("w{}", std::stoi(of.substr(1)) + 1);
    };
    if (std::abs(gap) < 2) continue;
    pairs.push_back({a, b, -std::abs(1.0 * gap)});
    analogies.sections[0].questions.push_back({a, next(a), b, next(b)});
  }
  const Scratch scratch;
  const auto model = trained(one.config(scratch));
  CHECK(std::abs(models::score(model, pairs, {}).spearman) < 0.15);
  CHECK(models::score(model, analogies, {}).total.accuracy() < 0.06);
}

}  // namespace laws::scores
