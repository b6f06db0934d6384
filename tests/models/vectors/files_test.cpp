#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "models/evaluate/evaluation_sets.hpp"
#include "models/formats/load.hpp"
#include "models/formats/model_file.hpp"
#include "models/formats/writers.hpp"
#include "nn/base/error.hpp"
#include "tests/models/vectors/sample.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {
using namespace models;
using namespace std::string_literals;
using nn::Index;
using testing::Scratch;
using testing::vectors_of;
using Writer = void (*)(const WordVectors&, nn::OutputFile&);

void write_model(const WordVectors& vectors, nn::OutputFile& file) {
  to_model_file(vectors).write(file);
}

std::string written(Writer write, const WordVectors& vectors) {
  const Scratch scratch;
  nn::OutputFile file(scratch / "file");
  write(vectors, file);
  file.commit();
  return scratch.read("file");
}

TrainedModel loaded(std::string_view bytes) { return load_model(Scratch().write("f", bytes)); }

bool same(const WordVectors& a, const WordVectors& b) {
  return std::ranges::equal(a.vocabulary().words(), b.vocabulary().words()) &&
         nn::bytes_of(a.values()) == nn::bytes_of(b.values());
}

// Any bytes but white space in the words, and any finite bits in the values.
WordVectors wild_vectors(nn::Random& random) {
  std::vector<std::string> words(3 + random.below(20));
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (Index left = random.below(6); left > 0; --left) {
      const auto byte = static_cast<int>(random.below(256));
      if (std::isspace(byte) == 0) words[i] += static_cast<char>(byte);
    }
    words[i] += std::to_string(100 + i);
  }
  std::vector<float> values(words.size() * (1 + random.below(6)));
  for (float& value : values) {
    value = std::bit_cast<float>(static_cast<std::uint32_t>(random.bits()));
    if (!std::isfinite(value) || random.below(4) == 0) value = random.below(5) - 2;
  }
  return vectors_of(words, values);
}

const auto two = vectors_of({"cat", "dog"}, {0.5, -1, 0, 2.25});

}  // namespace

TEST_CASE("every format gives back the same words and bits") {
  const auto write =
      GENERATE(as<Writer>(), write_word2vec_text, write_word2vec_binary, write_glove, write_model);
  nn::Random random(1);
  for (int round = 0; round < 25; ++round) {
    const auto vectors = wild_vectors(random);
    CAPTURE(round);
    REQUIRE(same(loaded(written(write, vectors)).vectors, vectors));
  }
  const auto large = testing::random_vectors(3000, 100);  // Many blocks, on both sides.
  CHECK(same(loaded(written(write, large)).vectors, large));
  const auto like_a_header = vectors_of({"3", "4"}, {5, 6});
  CHECK(same(loaded(written(write, like_a_header)).vectors, like_a_header));

  const Scratch scratch;
  scratch.write("f", written(write, two));
  REQUIRE(scratch.run("gzip -c f > packed").status == 0);
  CHECK(same(load_vectors(scratch / "packed"), two));
}

TEST_CASE("a cut binary file is an error, wherever the cut") {
  const auto whole = written(write_word2vec_binary, two);
  for (std::size_t size = 0; size < whole.size() - 1; ++size) {
    CAPTURE(size);
    REQUIRE_THROWS_AS(loaded(whole.substr(0, size)), nn::Error);
  }
}

TEST_CASE("a cut or a changed byte anywhere in a model file is an error") {
  const auto whole = written(write_model, two);
  const auto read = [](const std::string& bytes) {
    read_model(nn::Safetensors::parse(bytes, "model"));
  };
  read(whole);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    auto damaged = whole;
    damaged[at] ^= 4;
    CAPTURE(at);
    REQUIRE_THROWS_AS(read(damaged), nn::Error);
    REQUIRE_THROWS_AS(read(whole.substr(0, at)), nn::Error);
  }
}

TEST_CASE("irregular files load as the clean one does") {
  const auto bytes = GENERATE(
      as<std::string>(), "2 2\r\ncat 0.5 -1\r\ndog 0 2.25\r\n", "2 2\rcat 0.5 -1\rdog 0 2.25\r",
      "\uFEFF2 2\ncat 0.5 -1\ndog 0 2.25", "\uFEFFcat 0.5 -1\ndog 0 2.25\n",
      "2\t2\ncat\t0.5\t-1\ndog\t0\t2.25\n", "\n2  2 \n cat  .5 -1. \n\ndog 1e-50 +225E-2 \n\n \n",
      "3 2\ncat 0.5 -1\ncat 7 7\ndog 0 2.25\n",
      "2 2\ncat \0\0\0?\0\0\x80\xbf"
      "dog \0\0\0\0\0\0\x10@"s);
  CAPTURE(bytes);
  CHECK(same(loaded(bytes).vectors, two));
}

TEST_CASE("unusual words keep their bytes") {
  const auto file = loaded("4 1\nroute 66 0.5\n. . . 1\na\u00a0b 2\n\xe9t\xe9 3\n<unk> 4\n");
  CHECK(same(file.vectors, vectors_of({"route 66", ". . .", "a\u00a0b", "\xe9t\xe9", "<unk>"},
                                      {0.5, 1, 2, 3, 4})));
  CHECK(loaded("a 1\nb 2\na 3\nb 4\n").origin.repeated_words == 2);
}

TEST_CASE("a bad file is told with its cause and place") {
  const std::pair<std::string, std::string> cases[]{
      {"", "empty"},
      {"2 2\ncat 0.5\ndog 0 2\n", "line 2: \"cat\" has 1 values, not 2"},
      {"cat 0.5\ndog 0 2\neel 1 2\n", "line 1: \"cat\" has 1 values, not 2"},
      {"2 2\ncat 0.5 1.5 2.5\ndog 0 2\n", "line 2: \"cat\" has 3 values, not 2"},
      {"2 2\ncat 1 2 3\ndog 4 5 6\n", "has 3 values, not 2"},
      {"3 2\ncat 0.5 1\n", "says 3 rows, but it ends after 1, at line 2"},
      {"1 2\ncat 0.5 1\ndog 0 2\n", "says 1 rows, but it ends after 2"},
      {"1 2\ncat nan 1\n", "line 2: \"nan\" is not a finite"},
      {"1 2\ncat 1e39 1\n", "\"1e39\" is not a finite"},
      {"1 2\ncat 0,5 1\n", "write decimals with a point"},
      {"1 1\ncat abc\n", "\"abc\" is not a number"},
      {"1 1\ncat \0\0\xc0\x7f\n"s, "row 1, at byte 4: \"cat\" has a value that is not a finite"},
      {"2000000000 65536\ncat \0\0\0\0"s, "cut short"},
      {"99999999999999999999 3\n", "claims 99999999999999999999 rows"},
      {"<!DOCTYPE html>\n<html>\n", "HTML page"},
      {"\xba\x16\x4f\x2f\x0c\0\0\0"s, "fastText model"},
      {"\x01\x02\x03\x04\x05\x06\xe0\x3f", "GloVe .bin"},
      {std::string(5 << 20, 'a'), "line 1 is longer than"},
      {written(write_model, vectors_of({"a", "b"}, {1, NAN})), "row 2 (\"b\")"}};
  for (const auto& [bytes, message] : cases) CHECK_THROWS_WITH(loaded(bytes), contains(message));
}

TEST_CASE("a word that a format cannot hold is named") {
  const auto spaced = vectors_of({"fine", "new york"}, {1, 2});
  CHECK(unwritable_word(spaced) == "new york");
  CHECK_FALSE(unwritable_word(spaced.first(1)));
  for (const Writer write : {write_word2vec_text, write_word2vec_binary, write_glove}) {
    CHECK_THROWS_WITH(written(write, spaced), contains("\"new york\""));
  }
  const Writer projector = [](auto& vectors, auto& file) { write_projector(vectors, file, file); };
  CHECK(written(projector, spaced) == "fine\nnew york\n1.0\n2.0\n");
  for (const auto* word : {"a\tb", "\u00a0", ""}) {
    CHECK_THROWS_WITH(written(projector, vectors_of({word}, {1})), contains("cannot hold"));
  }
}

TEST_CASE("CSV words stay text") {
  CHECK(written(write_csv, vectors_of({"=1+1", "a,\"b", " @x", "'s"}, {-1, 0.1F, 3, 4})) ==
        "\uFEFFword,d1\n\"'=1+1\",-1.0\n\"a,\"\"b\",0.1\n\"' @x\",3.0\n\"''s\",4.0\n");
}

TEST_CASE("a model file's vocabulary keeps its counts, and is checked") {
  nn::Safetensors file;
  add_vocabulary(file, Vocabulary({"a", "", "b c"}, {7, 0, 1LL << 40}));
  CHECK(read_vocabulary(file).word(2) == "b c");
  CHECK(read_vocabulary(file).count(2) == 1LL << 40);
  file.add("vocabulary/offsets", std::vector<Index>{0, 9, 1, 4});
  CHECK_THROWS_WITH(read_vocabulary(file), contains("does not rise"));
}

TEST_CASE("a model file of format version 1 loads") {
  const auto file = testing::source_file("tests/formats/1/converted.safetensors");
  CHECK(same(load_vectors(file), two));
}

TEST_CASE("word pairs are read as people save them") {
  const auto bytes = GENERATE(as<std::string>(), "# a comment\nold\tnew\t1.5\n", "old new  1.5",
                              "\uFEFFWord 1,Word 2,Human (mean)\r\n\"old\",new,1.5,,\r\n,,\r\n",
                              "w1;w2;score\nold;new;1,5\n", "old\u00a0new\u00a01.5");
  const auto pairs = read_word_pairs(Scratch().write("f", bytes));
  REQUIRE(pairs.size() == 1);
  CHECK(std::tie(pairs[0].first, pairs[0].second, pairs[0].rating) ==
        std::tuple("old", "new", 1.5));
}

TEST_CASE("a bad line in a set is an error, not a smaller set") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_word_pairs(scratch.write("f", "a b 1\nc d high\n")), contains("line 2"));
  CHECK_THROWS_WITH(read_word_pairs(scratch.write("f", "a b n/a\nc d 1\n")), contains("line 1"));
  CHECK_THROWS_WITH(read_analogies(scratch.write("f", ": s\na b c\n")), contains("line 2"));
  CHECK_THROWS_WITH(read_analogies(scratch.write("f", ": s\n")), contains("no analogy questions"));
  CHECK_THROWS_WITH(read_dictionary(scratch.write("f", "a b c\n")), contains("two words"));
}

TEST_CASE("other tools' files give gensim's values", "[data]") {
  const std::tuple<std::string, Index, Index, std::string, double> files[]{
      {"word2vec_pre_kv_c", 1750, 10, "indonesian", -195.40879},
      {"euclidean_vectors.bin", 2747, 10, "fly", 2030.27512},
      {"test_glove.txt", 76, 50, "into", 63.16376},
      {"crime-and-punishment.vec", 291, 5, "напротив;", 52.74231},
      {"english_20.txt", 20, 300, "mango", -6.94844},
      {"italian_20.txt", 20, 300, "mango", 26.81505},
      {"ff_similarity.bin", 41, 100, "Berlin-Spandau", -109.04132},
      {"ff_similarity.txt", 41, 100, "Berlin-Spandau", -109.04132},
      {"ff_similarity.nodims", 41, 100, "Berlin-Spandau", -109.04132},
      {"ff_utf8-incomplete.bin", 3, 3, "rivieren", 0}};
  for (const auto& [name, words, dimensions, last, sum] : files) {
    CAPTURE(name);
    const auto vectors = load_vectors(testing::data_file("data/vectors/" + name));
    REQUIRE(vectors.size() == words);
    CHECK(vectors.dimensions() == dimensions);
    CHECK(vectors.word(words - 1) == last);
    const auto values = vectors.values();
    CHECK(std::abs(std::accumulate(values.begin(), values.end(), 0.0) - sum) < 1e-5);
  }
  CHECK_THROWS_WITH(load_vectors(testing::data_file("data/vectors/pretrained.vec")),
                    contains("says 3 rows, but it ends after 1"));
}
