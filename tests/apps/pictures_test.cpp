#include "apps/pictures/pictures.hpp"

#include <cmath>
#include <numeric>

#include "apps/common/terminal.hpp"
#include "apps/pictures/labels.hpp"
#include "nn/cpu/parallel.hpp"
#include "tests/models/vectors/sample.hpp"
#include "tests/support/catch.hpp"

namespace {
using namespace cli;

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string picture(const models::WordVectors& vectors, std::string_view title = "Words") {
  std::vector<nn::Index> rows(vectors.size());
  std::iota(rows.begin(), rows.end(), 0);
  return embeddings_svg(vectors, rows, title);
}

bool is_all_numbers(const std::string& svg) {
  return occurrences(svg, "nan") + occurrences(svg, "inf") == 0;
}

}  // namespace

TEST_CASE("only printing characters reach a terminal") {
  CHECK(printable("né 猫 👩\u200d🔬") == "né 猫 👩\u200d🔬");
  CHECK(printable("\x1b[2J\n\x7f\xe9 \u009b\u202e\u202c\uffff") ==
        R"(\x1b[2J\x0a\x7f\xe9 \u009b\u202e\u202c\uffff)");
}

TEST_CASE("tables line up by display width") {
  CHECK(aligned({{"猫", "1"}, {"e\u0301", "22"}, {"\t"}}) == "猫     1\ne\u0301     22\n\\x09\n");
  CHECK(shortened("猫猫猫", 6) == "猫猫猫");
  CHECK(shortened("猫猫猫", 4) == "猫…");
}

TEST_CASE("labels cover no other label and no dot, even where dots coincide") {
  const int places = GENERATE(1, 5, 150);
  const nn::Random random(1);
  std::vector<svg::Label> labels(150);
  for (int i = 0; i < 150; ++i) {
    auto place = random.fork(i % places);
    labels[i] = {{450 + 90 * place.normal(), 320 + 70 * place.normal()}, 20.0 + i % 50};
  }
  REQUIRE(place_labels(labels, {0, 0, 900, 640}));
  int faults = 0;
  for (const auto& label : labels) {
    for (const auto& other : labels) {
      const auto dot = svg::Box{other.dot.x, other.dot.y, other.dot.x, other.dot.y}.grown(3);
      if (label.box.overlaps(dot) || (&label != &other && label.box.overlaps(other.box))) ++faults;
      if (&label == &other && !label.leader && !label.box.overlaps(dot.grown(3))) ++faults;
    }
  }
  CHECK(faults == 0);
  CHECK_FALSE(place_labels(labels, {400, 300, 500, 400}));
}

TEST_CASE("a picture shows every word, at any number of dimensions") {
  const int dimensions = GENERATE(1, 2, 3, 50);
  const int words = GENERATE(1, 2, 200);
  const auto svg = picture(testing::random_vectors(words, dimensions));
  CHECK(occurrences(svg, "<circle") == words);
  CHECK(occurrences(svg, words > 150 ? "</title></circle>" : "class=\"label\"") == words);
  CHECK(occurrences(svg, "% of the variance") == (dimensions > 2 ? 2 : 0));
  CHECK(is_all_numbers(svg));
  CHECK(is_all_numbers(embeddings_svg(testing::random_vectors(1, dimensions), {}, "")));
}

TEST_CASE("the cluster map keeps neighbours together, and tells groups apart") {
  // Twenty groups of 25 words, in more directions than two principal components can show.
  nn::Random random(1);
  std::vector<std::string> words;
  std::vector<float> values;
  for (int word = 0; word < 500; ++word) {
    words.push_back(std::to_string(word));
    for (int d = 0; d < 30; ++d) values.push_back((d == word % 20 ? 8.0F : 0) + random.normal());
  }
  const auto vectors = models::WordVectors::owning(models::Vocabulary(words), values, 30);
  const models::TsneMap map = tsne_map(vectors, 1);
  int strays = 0;
  for (int word = 0; word < 500; ++word) {
    const auto distance = [&](int other) {
      return other == word ? INFINITY
                           : std::hypot(map.places[2 * word] - map.places[2 * other],
                                        map.places[2 * word + 1] - map.places[2 * other + 1]);
    };
    int nearest = 0;
    for (int other = 1; other < 500; ++other)
      nearest = distance(other) < distance(nearest) ? other : nearest;
    const auto first_of_cluster =
        std::ranges::find(map.clusters, map.clusters[word]) - map.clusters.begin();
    strays += nearest % 20 != word % 20 || first_of_cluster % 20 != word % 20 ? 1 : 0;
  }
  CHECK(strays < 10);
  CHECK(std::ranges::max(map.clusters) < 50);
  const nn::Threads one(1);
  CHECK(tsne_map(vectors, 1).places == map.places);
  CHECK(is_all_numbers(tsne_svg(vectors, map, "")));
  for (const int size : {1, 2, 200}) {
    const auto alike =
        models::WordVectors::owning(models::Vocabulary(words), std::vector<float>(size, 1), 1);
    CHECK(is_all_numbers(tsne_svg(alike, tsne_map(alike, 1), "")));
  }
}

TEST_CASE("words and titles stay text") {
  const auto svg = picture(testing::vectors_of({"<b>&\"", "\x01\xff", "lost"}, {1, 2, NAN}), "<i>");
  CHECK_THAT(svg, contains(">&#60;b&#62;&#38;&#34;<") && contains(R"(>\x01\xff<)"));
  CHECK_THAT(svg, !contains("<i>") && !contains("lost"));
}

TEST_CASE("a long loss curve stays small and keeps its spike") {
  std::vector<double> values(100'000, 1);
  const auto flat = loss_svg({{"loss", values}}, {{"guessing", 9}});
  values[54'321] = 9;
  const auto spiked = loss_svg({{"loss", values}}, {{"guessing", 9}});
  CHECK(spiked.size() < 40'000);
  const auto level = flat.find(' ', flat.find(" d=", flat.rfind("class=\"level")) + 1);
  const auto height = flat.substr(level, flat.find('L', level) - level);
  CHECK(occurrences(spiked, height + "L") == occurrences(flat, height + "L") + 1);
}

TEST_CASE("loss curves of no, one or broken values are drawn") {
  CHECK(is_all_numbers(loss_svg({}, {})));
  CHECK(occurrences(loss_svg({{"loss", {0}}}, {}), "<circle") == 1);
  const auto svg = loss_svg({{"<loss>", {3, NAN, INFINITY, 1}}, {"none", {}}}, {});
  CHECK(is_all_numbers(svg));
  CHECK_THAT(svg, contains("&#60;loss&#62;: 1"));
}
