// The standard tokenizer, and reading on several threads.
#include "models/text/markup.hpp"
#include "models/text/plain_words.hpp"
#include "nn/base/error.hpp"
#include "nn/core/random.hpp"
#include "nn/cpu/parallel.hpp"
#include "tests/models/text/read.hpp"

using namespace testing;

namespace {

std::string tokens(std::string_view text) {
  return nn::join(models::Tokenizer({}).tokens(text), " ");
}

std::string drawn(const std::vector<std::string>& parts, int count, nn::Random& random) {
  std::string text;
  while (count-- > 0) text += parts[random.below(std::ssize(parts))];
  return text;
}

}  // namespace

TEST_CASE("the standard tokenizer keeps the tokens of the web whole") {
  CHECK(tokens("Wow😍😍#Otters, @fan_1: ❤️ 👩🏽‍🔬 🇫🇮🇬🇷 1️⃣ © #1 "
               "a#b") ==
        "wow 😍 😍 #otters @fan_1 ❤️ 👩🏽‍🔬 🇫🇮 🇬🇷 1️⃣ 1 a b");
  CHECK(tokens("(see https://t.example/A_(b)?x=1&y=2). [Here](http://a.example/x), WWW.a.example. "
               "t.co/x and/or") ==
        "see https://t.example/a_(b)?x=1&y=2 here http://a.example/x www.a.example t.co/x and or");
  CHECK(tokens("Mail first.last+x@mail.example, or 2@3.50") ==
        "mail first.last+x@mail.example or 2 3.50");
  CHECK(tokens("C++, C#, C, .NET; C++17/F# a+b 会C++的") == "c++ c# c .net c++17 f# a b 会 c++ 的");
  CHECK(tokens("anti-IL-2 IL‑6 GPT-3.5. well-known 10-20 5-year") ==
        "anti il-2 il-6 gpt-3.5 well known 10 20 5 year");
  CHECK(tokens("İnsan insan") == "insan insan");
}

TEST_CASE("only what is plainly HTML is removed") {
  CHECK(tokens("a<br />b<P CLASS='x>y' hidden>c</p><doc id=3 title=\"St. A\">d") == "a b c d");
  CHECK(tokens("caf&eacute; &#233;t&#xE9; &amp;amp; it&#146;s &lt;b&gt; AT&T &nope;") ==
        "café été it's b at t nope");
  CHECK(tokens("a < b and c > d, x<b and c>d") == "a b and c d x b and c d");
  CHECK(tokens("vector<int> List<Table> <unk> <b") == "vector int list table unk b");

  const Scratch scratch;
  const auto corpus = read_corpus(scratch.write("a", "a <a\nhref=x>b</a>\nc\n"));
  CHECK(text_of(corpus) == "a\nb\nc\n");
  CHECK(corpus.notes().removed_tags == 2);
}

TEST_CASE("markup is found wherever the blocks are cut") {
  nn::Random random(1);
  const std::string text =
      drawn({"<b>", "</i>", "<", ">", "&amp;", "&", " a ", "<a href='", "'", "\n"}, 6000, random);
  const auto filtered = [&](std::size_t size) {
    std::string result;
    models::MarkupFilter filter([&](std::string_view part) { result += part; });
    for (std::size_t at = 0; at < text.size(); at += size) filter.write(text.substr(at, size));
    filter.flush();
    return result;
  };
  for (const std::size_t size : {7, 1000, 4001}) CHECK((filtered(size) == filtered(text.size())));
}

TEST_CASE("the short cut for plain words gives ICU's words") {
  // An underscore at the start sends a piece to ICU, and is then dropped.
  const models::Tokenizer tokenizer(
      {.kind = models::TokenizerKind::unicode, .lowercase = GENERATE(true, false)});
  nn::Random random(2);
  std::vector<std::string> parts{"a", "É", "Σ", "ς", "Ж", "ß", "ǅ",  "1", "٣", "א",  "ب",
                                 "َ",  "ّ",  "क", "ि", "्",  "़",  "한", "'", "’", "\"", ".",
                                 ",", ":", ";", "·", "-", "—", "«",  "!", "$", "́",   "׳"};
  int short_cuts = 0;
  const auto check = [&](const std::string& text) {
    std::string words;
    if (!models::split_plain_words(text, tokenizer.options().lowercases(), words)) return;
    ++short_cuts;
    const auto expected = tokenizer.tokens("_!" + text);
    if (nn::join(expected, " ") + (expected.empty() ? "" : " ") != words) FAIL_CHECK(text);
  };
  for (int i = 0; i < 30'000; ++i) check(drawn(parts, 1 + i % 6, random));
  for (unsigned c = 0x21; c < 0x2e80; ++c) {
    const std::string one = nn::Json::parse(fmt::format(R"("\u{:04x}")", c));
    for (const std::string& text :
         {one, "a" + one + "b", "1" + one + "2", one + one + ".", "a'" + one})
      check(text);
  }
  CHECK(short_cuts > 30'000);
}

TEST_CASE("a stop entry of several tokens stops that sequence alone") {
  CHECK(sentences("an E-mail by e\nmail in the new york mail\n",
                  R"("stop_words": ["e-mail", "the new york", "the"])") ==
        "an by e\nmail in mail\n");
}

TEST_CASE("a title does not end a sentence") {
  CHECK(sentences("Dr. Watson of St. Paul's met Smith Jr. Then it was the last. He left.",
                  R"("unit": "sentence")") ==
        "dr watson of st paul's met smith jr then it was the last\nhe left\n");
}

TEST_CASE("any number of threads gives the same corpus, and the analyzer its tokens") {
  nn::Random random(3);
  std::string text;
  for (int i = 0; i < 120'000; ++i)
    text += drawn({"New York ", "e-mail ", "the ", "<br>", "λόγος, ", "#x "}, 3, random) +
            fmt::format("w{}{}", i, i % 9 == 0 && i < 9000 ? "\n" : " ");
  const Scratch scratch;
  const auto path = scratch.write("text", text);
  const auto read = [&](int count) {
    const nn::Threads threads(count);
    return read_corpus(path, R"("stop_words": ["the", "e-mail"], "phrases": {"threshold": 0.5})");
  };
  const models::Corpus one = read(1);
  CHECK(one.vocabulary().find("new_york"));
  for (const int count : {2, 5}) CHECK(read(count).fingerprint() == one.fingerprint());
  std::string lines = text_of(one);
  std::ranges::replace(lines, '\n', ' ');
  CHECK((nn::join(models::Analyzer(one.pipeline()).tokens(text), " ") + " " == lines));
}
