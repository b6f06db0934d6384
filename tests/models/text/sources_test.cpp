// Files as people save them: encodings, archives, folders and tables.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "models/io/bytes.hpp"
#include "nn/base/error.hpp"
#include "tests/models/text/read.hpp"

using namespace models;
using namespace testing;
using namespace std::string_literals;

namespace {

const std::string clean = "le café\nis open\n";

std::string utf16(std::u16string_view text) { return std::string(nn::bytes_of(std::span(text))); }

std::string column_of(std::string_view bytes, const std::string& keys = R"("column": "text")") {
  return sentences(bytes, keys, "table.csv");
}

// Runs a command, or returns false if this machine lacks its program.
bool make(const Scratch& scratch, const std::string& command) {
  const Outcome outcome = scratch.run(command);
  if (outcome.status == 127) {
    WARN("not installed: " << command);
    return false;
  }
  REQUIRE(outcome.status == 0);
  return true;
}

}  // namespace

TEST_CASE("line ends, marks and encodings do not change the text") {
  CHECK(sentences("le café\r\nis open\r\n") == clean);
  CHECK(sentences("le café\ris open") == clean);
  CHECK(sentences(std::string(2000, ' ') + "le\0café\nis open"s) == clean);
  CHECK(sentences("\ufeff\n\nle\u00a0café \n\n\nis open", R"("tokenizer": "whitespace")") == clean);
  CHECK(sentences(utf16(u"\ufeffle café\r\nis open")) == clean);
  CHECK(sentences(utf16(u"le café\nis open"), R"("encoding": "utf-16le")") == clean);
  CHECK(sentences("le caf\xe9\nis open", R"("encoding": "windows-1252")") == clean);
  CHECK(sentences("\ufeff" + clean, R"("encoding": "windows-1252")") == clean);
}

TEST_CASE("a character or CRLF may straddle two blocks") {
  const Scratch scratch;
  for (int shift = 0; shift < 8; ++shift) {
    const std::string padding(65'530 + shift, ' ');
    CHECK(read_text(scratch.write("a", padding + "😀\r\né\r"), 1 << 20) == padding + "😀\né\n");
    const std::u16string wide = u"\ufeff" + std::u16string(32'762 + shift, u' ') + u"😀\r\n";
    CHECK(read_text(scratch.write("b", utf16(wide)), 1 << 20).ends_with(" 😀\n"));
  }
}

TEST_CASE("what is not text in its encoding is refused by name") {
  CHECK_THROWS_WITH(sentences(repeat("fine\r\n", 20'000) + "caf\xe9 au lait\nmore\n"),
                    contains("corpus.txt line 20001") && contains("corpus.encoding"));
  CHECK_THROWS_WITH(sentences("cut \xc3"), contains("line 1"));
  CHECK_THROWS_WITH(sentences(utf16(u"no mark")), contains("utf-16le"));
  CHECK_THROWS_WITH(sentences("a", R"("encoding": "klingon")"), contains("unknown encoding"));
  CHECK_THROWS_WITH(sentences("%PDF-1.7\n"), contains("corpus.txt is a PDF"));
  CHECK_THROWS_WITH(sentences("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), contains("Word"));
  const Scratch scratch;
  CHECK_THROWS_WITH(read_text(scratch.write("big", "12345"), 4), contains("too large"));
  CHECK_THROWS_WITH(read_text(scratch / "", 4), contains("directory"));
}

TEST_CASE("archives are unpacked, and refused if truncated or damaged") {
  const auto [name, command] = GENERATE(table<std::string, std::string>(
      {{"a.csv.gz", "(head -n 9 a.csv | gzip; tail -n +10 a.csv | gzip) > a.csv.gz"},
       {"a.csv.bz2", "bzip2 a.csv"},
       {"a.csv.xz", "xz a.csv"},
       {"a.csv.zst", "zstd -q a.csv"},
       {"a.zip", "python3 -m zipfile -c a.zip a.csv"},
       {"a.tgz", "tar czf a.tgz ./a.csv"}}));
  const Scratch scratch;
  std::string text;
  for (int i = 0; i < 3000; ++i) text += fmt::format("row {}\n", i * i);
  scratch.write("a.csv", "header\n" + text);
  if (!make(scratch, command)) return;
  CHECK(text_of(read_corpus(scratch / name)) == text);

  std::string bytes = scratch.read(name);
  CHECK_THROWS_WITH(sentences(bytes.substr(0, bytes.size() / 2), "", name), contains(name));
  if (name.ends_with("gz")) {
    bytes[bytes.size() - 6] ^= 1;  // In the CRC.
  } else {
    bytes[bytes.size() / 2] ^= 1;
  }
  CHECK_THROWS_WITH(sentences(bytes, "", name), contains(name));
}

TEST_CASE("every byte of an archive is read, or is an error") {
  const Scratch scratch;
  for (const char* name : {"a", "b", "c"}) scratch.write(name, repeat(name + " x\n"s, 300));
  const std::string all = scratch.read("a") + scratch.read("b") + scratch.read("c");
  const std::string zip = "python3 -m zipfile -c ";
  const auto packed = [&](const std::string& command) {
    INFO(command);
    const Outcome outcome = scratch.run(
        "set -e; rm -f *.zip; spoil() { printf '!!!!' | dd of=$1 bs=1 seek=$2 conv=notrunc "
        "status=none; }; " +
        command);
    if (outcome.status == 127) skip("a packer is missing");
    REQUIRE(outcome.status == 0);
    return outcome.out;
  };
  for (const std::string& whole : std::vector<std::string>{
           "tar cz a; tar cz b c", "tar c a b; tar c c", "tar c --format=v7 a b c",
           "gzip -kf a b c; tar c a.gz b.gz c.gz", "bzip2 <a; cat b c | bzip2",
           "xz <a; head -c 8 /dev/zero; cat b c | xz", "cat a b c | zstd --long=31",
           "cat a b c | gzip | xz", zip + "i.zip b c; tar cz a i.zip",
           zip + "i.zip a b c; gzip <i.zip"}) {
    CHECK(sentences(packed(whole)) == all);
  }
  for (const std::string& damaged : std::vector<std::string>{
           "tar cf t a b c; spoil t 2048; cat t", "tar cf t a b c; spoil t 0; cat t",
           "tar c a b c | head -c 2048", "tar c a b c | head -c 2048 | gzip", "tar c a; cat b",
           "bzip2 <a; bzip2 <b >t; spoil t 0; cat t", "bzip2 <a; bzip2 <b | head -c 2",
           "gzip <a; cat b", "xz <a; cat b", "zstd <a; cat b", "gzip <a; bzip2 <b",
           zip + "i.zip a; " + zip + "j.zip b; cat i.zip j.zip", zip + "i.zip a; cat i.zip b",
           zip + "i.zip a b; spoil i.zip $(grep -aobP 'PK\\x03\\x04' i.zip | tail -1 | cut -d: "
                 "-f1); gzip <i.zip"}) {
    INFO(damaged);
    CHECK_THROWS_WITH(sentences(packed(damaged)), contains("cannot read"));
  }
  CHECK_THROWS_WITH(sentences(std::string(4096, '\0') + all), contains("zero bytes"));
  CHECK(sentences("BZh9 mustard\n") == "bzh9 mustard\n");
}

TEST_CASE("a zip gives all its files, unless it is a Word document") {
  const Scratch scratch;
  scratch.write("d/a.txt", "le café");
  scratch.write("d/é.csv", "\ufefftext\nis open");
  scratch.write("__MACOSX/d/._a.txt", "\0\5"s);
  scratch.write("word/document.xml", "<w/>");
  if (!make(scratch,
            "python3 -m zipfile -c a.zip d __MACOSX && python3 -m zipfile -c a.docx word")) {
    return;
  }
  CHECK(text_of(read_corpus(scratch / "a.zip")) == clean);
  const std::string bytes = scratch.read("a.zip");
  CHECK_THROWS_WITH(sentences(bytes.substr(0, bytes.size() - 30)), contains("truncated"));
  CHECK_THROWS_WITH(read_corpus(scratch / "a.docx"), contains("a.docx is a Word"));
}

TEST_CASE("a folder gives its files in order, without hidden files and results") {
  const Scratch scratch;
  scratch.write("c/b/2.csv", "text\nis open");
  scratch.write("c/a.txt", "le café");
  for (const auto* name : {".hidden", ".git/config", "out/run.json", "out/model.safetensors",
                           "out/other.txt", "busy/.wordloom-files", "busy/vectors.txt"}) {
    scratch.write("c/"s + name, "wrong");
  }
  std::filesystem::create_directory_symlink(scratch / "c", scratch / "c/b/loop");
  const Corpus corpus = read_corpus(scratch / "c");
  CHECK(text_of(corpus) == clean);
  CHECK(corpus.files() == std::vector{scratch / "c/a.txt", scratch / "c/b/2.csv"});
  for (const auto* name : {"run.json", "model.safetensors", "vectors.txt"}) {
    scratch.write("c/"s + name, "wrong");
  }
  CHECK(text_of(read_corpus(scratch / "c")) == clean);
  CHECK(text_of(read_corpus(scratch / "c", R"("path": ["c/b/2.csv", "c/a.txt"])")) ==
        "is open\nle café\n");
}

TEST_CASE("a record keeps its number, even when cleaning empties it") {
  const auto records = [](const std::string& name, const std::string& bytes,
                          const std::string& keys = "") {
    const Scratch scratch;
    const Corpus corpus = read_corpus(scratch.write(name, bytes), R"("stop_words": ["the"])" + keys,
                                      {.min_count = 2});
    std::vector<nn::Index> entries;
    for (nn::Index i = 0; i < corpus.records(); ++i) entries.push_back(corpus.record(i).size());
    CHECK(corpus.record(corpus.records() - 1).last == corpus.size());
    return entries;
  };
  const std::vector<nn::Index> expected{0, 3, 0, 0, 0, 2, 0};
  CHECK(records("a.txt", "the\na a\n\nrare\n!\na\nthe") == expected);
  CHECK(records("a.txt", "the\na a\n\nrare\n!\na\nthe\n") == expected);
  CHECK(records("a.csv", "id,t\n1,the\n2,\"a\na\"\n3,\n4,rare\n5\n6,a\n,\n",
                R"(, "column": "t")") == expected);
  CHECK(records("a.jsonl", R"({"t": "the"}
{"t": "a a"}
{"t": null}
{"u": "a"}
{"t": []}
{"t": "a"}
{"t": ""})",
                R"(, "column": "t")") == expected);
  CHECK(records("a.txt", "\nA a. A\na.\n\n\nThe.\n\nA.", R"(, "unit": "sentence")") ==
        std::vector<nn::Index>{6, 0, 2});
  CHECK(records("a.txt", "a\na\n", R"(, "unit": "stream")") == std::vector<nn::Index>{3});
}

TEST_CASE("a missing corpus says how to get one") {
  CHECK_THROWS_WITH(read_corpus("/no/a.txt"), contains("--corpus") && !contains("./run data"));
  CHECK_THROWS_WITH(read_corpus("/no/data/tutorials/a.txt"), contains("./run data"));
}

TEST_CASE("standard input is a corpus") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  REQUIRE(write(ends[1], clean.data(), clean.size()) == std::ssize(clean));
  close(ends[1]);
  dup2(ends[0], STDIN_FILENO);
  close(ends[0]);
  CHECK(text_of(read_corpus("-")) == clean);
}

TEST_CASE("a spool that cannot be written is an error") {
  const Scratch scratch;
  const auto file = scratch.write("a.txt", repeat("a ", 50000));  // A short one stays in memory.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1000, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    read_corpus(file);
  } catch (const nn::Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  CHECK_THAT(message, contains("TMPDIR"));
}

TEST_CASE("tables as spreadsheets save them") {
  CHECK(column_of("id,text\n1,le café\n2,is open\n") == clean);
  CHECK(column_of("\ufeffid; TEXT\u00a0;n\r\n1;le, café;1,5\r\n;;\r\n\r\n2;;0\r\n3;is open") ==
        clean);
  CHECK(column_of("text\tid\n\"le\ncafé\"\t1\n\"is \"\"open\"\"\"\t2\n") == clean);
  CHECK(column_of("Our \"best\" lines, 2024\n\nid;text\n1;le café\n2;is open\n") == clean);
  CHECK(column_of("Text\nid,text\n1,le café\n2,is open\n") == clean);
  CHECK(column_of("Text,\nid,text\n1,le café\n2,is open\n") == clean);
  CHECK(column_of("kind,text\ntext,le café,\ntext,is open,\n") == clean);
  CHECK(column_of("sep=;\n\"id\";\"text\"\n1;le café\n2;is open\n") == clean);
  CHECK(column_of("A title\ntext\nle, café\nis, open\n") == clean);
  CHECK(column_of("text\n\"le, café\"\nis; open\n", "") == clean);
  CHECK(column_of(",text\n0,le café\n1,is open\n", "") == clean);
  CHECK(column_of("id\ttext\n1\t\"le\" café\n2\tis \"open\n") == clean);
  CHECK(sentences(utf16(u"\ufeffid\ttext\r\n1\tle café\r\n2\tis open"), R"("column": "text")") ==
        clean);
  CHECK(column_of("id,text\n" + repeat("1,\"le\ncafé\"\n2,is open\n", 13'000)) ==
        repeat(clean, 13'000));
}

TEST_CASE("an ambiguous table is an error that names the cause") {
  CHECK_THROWS_WITH(column_of("Title;\nid;text\n1;a\n", ""), contains(R"(one of "id", "text")"));
  CHECK_THROWS_WITH(column_of("id,body\n1,a\n"), contains(R"("id", "body")"));
  CHECK_THROWS_WITH(column_of("text,text\na,b\n"), contains("several columns called"));
  CHECK_THROWS_WITH(column_of("id,text\n1,a\n2,b, c\n3,d\n"), contains("line 3 has more cells"));
  CHECK_THROWS_WITH(column_of("id,text\n1,a\n\n2,\"b\n3,c\n"), contains("from line 4"));
  CHECK_THROWS_WITH(column_of("text\n\"a\nb\n" + repeat("\"c\"\n", 3)), contains("from line 2"));
  CHECK_THROWS_WITH(column_of("Notes\ntext\nle café\n", ""), contains("set corpus.column"));
}

TEST_CASE("JSON Lines") {
  const std::string lines = R"({"id": 1, "text": "le\ncaf\u00e9"}

{"id": 2, "text": null}
{"id": 3}
{"text": ["is", "open"]})";
  CHECK(sentences(lines, R"("column": "text")", "a.JSONL") == clean);
  CHECK(sentences(lines, R"("column": "text", "format": "jsonl")") == clean);
  CHECK(sentences("{\"a\": \"le café\"}\n\"is open\"", "", "a.jsonl") == clean);
  CHECK_THROWS_WITH(sentences(R"({"id": 1, "body": "a"})", "", "a.jsonl"),
                    contains(R"("body", "id")"));
  CHECK_THROWS_WITH(sentences(lines, R"("column": "x")", "a.jsonl"), contains("no field \"x\""));
  CHECK_THROWS_WITH(sentences("\"a\"\n{", "", "a.jsonl"), contains("line 2 is not valid JSON"));
}
