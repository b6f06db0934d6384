// Tokens, sentences, the vocabulary and phrases.
#include <fstream>
#include <random>

#include "models/io/bytes.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"
#include "tests/models/text/read.hpp"

using namespace models;
using namespace testing;
using Words = std::vector<std::string>;

namespace {

std::string split(std::string_view text, const TokenizerOptions& options = {}) {
  return nn::join(Tokenizer(options).tokens(text), "|");
}

std::string words_of(const Corpus& corpus) {
  const auto words = corpus.vocabulary().words();
  return nn::join({words.begin(), words.end()}, " ");
}

std::string random_text(std::mt19937& random, const Words& alphabet, int length) {
  std::string text;
  while (length-- > 0) text += alphabet[random() % alphabet.size()];
  return text;
}

}  // namespace

TEST_CASE("the default tokens are the words of any language") {
  CHECK(split("The king's men, (well-fed) cost $3.50!") == "the|king's|men|well|fed|cost|3.50");
  CHECK(split("Cafe\u0301 CAFÉ don’t ‘so’ “hi”") == "café|café|don't|so|hi");
  CHECK(split("Привет, МИР! Straße ΟΔΟΣ") == "привет|мир|straße|οδος");
  CHECK(split("我们喜欢音乐。") == "我们|喜欢|音乐");
  CHECK(split("私は学生です") == "私|は|学生|です");
  CHECK(split("a\u00a0b\ufeffc hy\u00adphen") == "a|b|c|hyphen");
  CHECK(split("_very_--_good_ new_york me@home") == "very|good|new_york|me|home");
  CHECK(split("Paris", {.lowercase = false}) == "Paris");
}

TEST_CASE("the other tokenizers and the filters") {
  const auto whitespace = TokenizerKind::whitespace;
  CHECK(split("SKU-1\tE\u0301’,\u00a0</s>", {.kind = whitespace}) == "SKU-1|E\u0301’,|</s>");
  CHECK(split("Don't 4x cafe\u0301s", {.kind = TokenizerKind::letters}) == "don|t|x|caf|s");
  CHECK(split("Don’t “go” -", {.kind = whitespace, .delete_characters = "'“”-"}) == "Dont|go");
  CHECK(split("b2b 42 ٣ ok", {.drop_digits = true}) == "ok");
}

TEST_CASE("a query finds its phrase") {
  CHECK(Tokenizer({}).spellings("New York") == Words{"New York", "new_york"});
  CHECK(Tokenizer({}).spellings("king") == Words{"king"});
  CHECK(Tokenizer({.delete_characters = "_"}).spellings("New_York").back() == "new_york");
}

TEST_CASE("the short cuts for ASCII agree with ICU") {
  std::mt19937 random(1);
  Words alphabet{"a", "b", "Z", "go", "1", "23", " ", " ", "é", "ж"};
  for (const char mark : std::string_view("!\"#$%&'()*+,-./;<=>?[\\]^`{|}~''..,")) {
    alphabet.emplace_back(1, mark);
  }
  Breaker breaker;
  for (int round = 0; round < 30; ++round) {
    const std::string text = random_text(random, alphabet, 1000);
    const std::string lowered = normalize(text, true);
    const auto& expected = breaker.words(lowered);
    REQUIRE(Tokenizer({.kind = TokenizerKind::unicode}).tokens(text) ==
            Words(expected.begin(), expected.end()));
  }
}

TEST_CASE("tokens do not depend on how the text arrives") {
  const Tokenizer tokenizer({.kind = GENERATE(TokenizerKind::unicode, TokenizerKind::whitespace)});
  std::mt19937 random(2);
  const std::string text = random_text(random, {"a", "B", "é", "'", " ", "\n"}, 3000) +
                           random_text(random, {"音乐", "我们", "。", "ab"}, 9000) + " end";
  Words found;
  TokenStream stream(tokenizer, [&](std::string_view token) { found.emplace_back(token); });
  for (std::string_view rest = text; !rest.empty();) {
    const auto part = whole_characters(rest, random() % 50);
    stream.write(part);
    rest.remove_prefix(part.size());
  }
  stream.flush();
  CHECK(found == tokenizer.tokens(text));
}

TEST_CASE("a line may be of any length") {
  CHECK(sentences(repeat("ab c ", 30'000)) == repeat("ab c ", 29'999) + "ab c\n");
  CHECK(sentences(repeat("abc,音乐。", 4000)) == repeat("abc 音乐 ", 3999) + "abc 音乐\n");
}

TEST_CASE("an over-long token is dropped and counted") {
  const Scratch scratch;
  const std::string longest(longest_token, 'y');
  const int size = GENERATE(1001, 16'384, 16'390, 100'000);
  const auto file = scratch.write("a.txt", "a " + std::string(size, 'x') + " " + longest);
  for (const auto* keys : {"", R"("tokenizer": "whitespace")", R"("unit": "sentence")"}) {
    const Corpus corpus = read_corpus(file, keys);
    CHECK(text_of(corpus) == "a " + longest + "\n");
    CHECK(corpus.tokens().too_long == 1);
  }
}

TEST_CASE("units are lines, sentences of wrapped prose, or the whole text") {
  const std::string book = "CHAPTER I\n \nMr. Holmes was\nnot in. Was he\nout? Yes.\n";
  CHECK(sentences(book) == "chapter i\nmr holmes was\nnot in was he\nout yes\n");
  CHECK(sentences(book, R"("unit": "sentence")") ==
        "chapter i\nmr holmes was not in\nwas he out\nyes\n");
  CHECK(sentences(book, R"("unit": "stream", "skip_characters": 12)") ==
        "mr holmes was not in was he out yes\n");
  CHECK(sentences("ééé abc", R"("skip_characters": 2)") == "é abc\n");
  CHECK(sentences(repeat("It rained\nall day. ", 5000), R"("unit": "sentence")") ==
        repeat("it rained all day\n", 5000));
}

TEST_CASE("stop words come from a list, a file or the English list") {
  const std::string text = "The king won’t e-mail the mail";
  CHECK(sentences(text, R"("stop_words": ["THE", "e-mail"])") == "king won't mail\n");
  CHECK(sentences(text, R"("stop_words": "english")") == "king e mail mail\n");
  const Scratch scratch;
  const auto list =
      scratch.write("stop.txt", "\ufeff# the king\r\nThe\u00a0\r\n\r\ne, won’t | mail");
  const Corpus corpus = read_corpus(scratch.write("a.txt", text), R"("stop_words": "stop.txt")");
  CHECK(text_of(corpus) == "king mail mail\n");
  CHECK(corpus.files() == std::vector{scratch / "a.txt", list});
  CHECK_THROWS_WITH(sentences(text, R"("stop_words": "french")"), contains("corpus.stop_words"));
}

TEST_CASE("the vocabulary is chosen by count, with ties in alphabetical order") {
  const Scratch scratch;
  const auto file = scratch.write("a.txt", "z z z the c b\nrare\n\nb c 4x a\n");
  const std::string keys = R"("stop_words": ["the"], "drop_digits": true)";
  CHECK(words_of(read_corpus(file, keys)) == "z b c a rare");
  CHECK(words_of(read_corpus(file, keys, {.max_size = 2, .order = WordOrder::alphabetical})) ==
        "b z");

  const Corpus corpus = read_corpus(file, keys, {.min_count = 2});
  CHECK(text_of(corpus) == "z z z c b\nb c\n");
  const auto& tokens = corpus.tokens();
  CHECK(std::vector{tokens.read, tokens.stopped, tokens.filtered, tokens.rare, tokens.kept} ==
        std::vector<nn::Index>{11, 1, 1, 2, 7});
  CHECK(corpus.longest_sentence() == 5);
  CHECK(corpus.vocabulary().find("c") == 2);
  CHECK(!corpus.vocabulary().find("rare"));
  CHECK(corpus.samples().at(2).text == "b c 4x a");
  CHECK(corpus.samples().at(2).tokens == Words{"b", "c"});

  CHECK(corpus.fingerprint() == read_corpus(file, keys, {.min_count = 2}).fingerprint());
  for (const auto* changed : {"z z z b c\nb c", "y y y c b\nb c", "z z z c\nb b c"}) {
    CHECK(corpus.fingerprint() != read_corpus(scratch.write("b.txt", changed)).fingerprint());
  }
}

TEST_CASE("many distinct words, short and long, keep their spelling") {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += fmt::format("{}{}\n", std::string(i % 24, 'w'), i / 2);
  CHECK(sentences(text + text) == text + text);
}

TEST_CASE("extending a vocabulary keeps its ids and merges its counts") {
  const Scratch scratch;
  const Vocabulary base({"old", "both"}, {7, 3});
  const Corpus corpus =
      read_corpus(scratch.write("a.txt", "new both new once"), "", {.min_count = 2}, &base);
  CHECK(words_of(corpus) == "old both new");
  CHECK(text_of(corpus) == "new both new\n");
  CHECK(std::ranges::equal(corpus.vocabulary().counts(), std::vector{7, 4, 2}));
}

TEST_CASE("an emptied vocabulary names the setting that emptied it") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_corpus(scratch.write("a.txt", "a a b"), "", {.min_count = 5}),
                    contains("vocabulary.min_count 5") && contains("2 or less"));
  CHECK_THROWS_WITH(sentences("the", R"("stop_words": "english")"), contains("corpus.stop_words"));
  CHECK_THROWS_WITH(sentences("42", R"("drop_digits": true)"), contains("corpus.drop_digits"));
  CHECK_THROWS_WITH(sentences("a", R"("skip_characters": 9)"), contains("corpus.skip_characters"));
  CHECK_THROWS_WITH(sentences("a", R"("delete_characters": "a")"), contains("delete_characters"));
  CHECK_THROWS_WITH(sentences("мир", R"("tokenizer": "letters")"), contains("\"standard\""));
  CHECK_THROWS_WITH(sentences(""), contains("holds no text"));
}

TEST_CASE("phrases are gensim's") {
  const auto [name, keys] = GENERATE(table<std::string, std::string>(
      {{"npmi.txt", R"("score": "npmi", "min_count": 3, "threshold": 0.25)"},
       {"mikolov.txt", R"("min_count": 2, "threshold": 1.5)"},
       {"mikolov_twice.txt", R"("min_count": 2, "threshold": 1.5, "passes": 2)"}}));
  const auto folder = source_file("tests/models/text/phrases");
  const Corpus corpus = read_corpus(folder / "text.txt", "\"phrases\": {" + keys + "}");
  const std::string expected = read_text(folder / name, 1 << 20);
  CHECK(text_of(corpus) == expected);
  CHECK(corpus.tokens().joined == std::ranges::count(expected, '_'));
  std::string samples;
  for (const auto& sample : corpus.samples()) samples += nn::join(sample.tokens, " ") + "\n";
  CHECK(expected.starts_with(samples));
}

TEST_CASE("phrases are joined across the spool's blocks") {
  CHECK(sentences(repeat("new york\n", 12'000), R"("phrases": {"score": "npmi"})") ==
        repeat("new_york\n", 12'000));
}

TEST_CASE("the small tutorials' sentences", "[data]") {
  const auto [name, file, keys] = GENERATE(table<std::string, std::string, std::string>(
      {{"royal_family", "royal_family.txt",
        R"("delete_characters": "!()-[]{};:'\"\\,<>./?@#$%^&*_“~", "drop_digits": true,
           "stop_words": ["a", "and", "be", "in", "is", "the", "will"])"},
       {"football", "football.csv",
        R"("column": "Discussion", "delete_characters": ";:'\"\\,<>./?*_“~", "drop_digits": true,
           "stop_words": ["a", "and", "are", "as", "be", "don't", "dont", "had", "i", "if", "in",
                          "is", "of", "the", "this", "to", "we", "will", "with"])"},
       {"cats_dogs", "cats_dogs.txt",
        R"("stop_words": ["at", "by", "in", "on", "onto", "the", "their", "through", "up"])"}}));
  const auto fixture = nn::Json::parse(std::ifstream(data_file("reference/" + name + ".json")));
  const Corpus corpus = read_corpus(data_file("data/tutorials/" + file),
                                    R"("tokenizer": "whitespace", "lowercase": true, )" + keys,
                                    {.order = WordOrder::alphabetical});
  std::string expected;
  for (const Words words : fixture["sentences"]) expected += nn::join(words, " ") + "\n";
  CHECK(text_of(corpus) == expected);
  CHECK(words_of(corpus) == nn::join(fixture["vocabulary"], " "));
}

TEST_CASE("the counts of Sherlock and Shakespeare", "[data]") {
  const auto book = data_file("data/tutorials/sherlock.txt");
  const std::string keys =
      R"("tokenizer": "letters", "skip_characters": 3433, "unit": "stream", "stop_words": "english")";
  const Corpus whole = read_corpus(book, keys);
  CHECK(whole.longest_sentence() == 261'745);
  CHECK(whole.vocabulary().size() == 17'628);
  const Corpus frequent = read_corpus(book, keys, {.min_count = 3});
  CHECK(frequent.vocabulary().size() == 8'756);
  CHECK(frequent.tokens().rare == 11'485);

  const Corpus plays = read_corpus(data_file("data/tutorials/shakespeare.txt"),
                                   R"("tokenizer": "whitespace", "lowercase": true,
      "delete_characters": "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", "stop_words": "english")",
                                   {.min_count = 3});
  CHECK(plays.vocabulary().size() == 11'543);
  CHECK(words_of(plays).starts_with("thou thy shall thee good "));
}
