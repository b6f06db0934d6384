// Runs the commands that the guide and the README tell their readers to type.
#include <fstream>
#include <vector>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {

// The `./run train` and `./run vectors` commands of a page's sh blocks, without the `./run`.
std::vector<std::string> commands_of(const std::string& page) {
  std::ifstream file(testing::source_file(page));
  std::vector<std::string> commands;
  bool is_shell = false;
  for (std::string line; std::getline(file, line);) {
    line.erase(0, line.find_first_not_of(' '));
    if (line.starts_with("```")) is_shell = line == "```sh";
    const auto goes_on = [&] {
      return line.ends_with('\\') ||
             (line.starts_with("./run") && std::ranges::count(line, '\'') % 2 == 1);
    };
    for (std::string more; is_shell && goes_on() && std::getline(file, more);) line += "\n" + more;
    if (is_shell && (line.starts_with("./run train ") || line.starts_with("./run vectors ")))
      commands.push_back(line.substr(6));
  }
  return commands;
}

// Outside data is named by its folder, or by a config that is not of a toy corpus.
bool needs_data(const std::string& command) {
  for (const char* sign : {"data/", "shakespeare", "sherlock"}) {
    if (command.find(sign) != std::string::npos) return true;
  }
  return false;
}

// Runs a page's commands in order, and returns all that they print.
std::string follow(const std::string& page, const std::filesystem::path& data = {}) {
  const testing::Scratch folder;
  copy(testing::source_file("configs"), folder / "configs",
       std::filesystem::copy_options::recursive);
  if (!data.empty()) create_directory_symlink(absolute(data), folder / "data");
  std::string printed;
  for (const std::string& command : commands_of(page)) {
    if (data.empty() && needs_data(command)) continue;
    const auto [status, out, err] = folder.run(command);
    INFO(page << ": " << command << "\n" << err);
    CHECK(status == 0);
    printed += out;
  }
  return printed;
}

}  // namespace

TEST_CASE("the guide's commands print what it quotes") {
  const std::string printed = follow("docs/guide.md");
  std::ifstream file(testing::source_file("docs/guide.md"));
  int quoted = 0;
  bool is_output = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("```")) {
      is_output = line == "```text";
    } else if (is_output && line != "...") {
      INFO(line);
      CHECK((printed.find(line) != std::string::npos));
      ++quoted;
    }
  }
  CHECK(quoted > 10);
}

TEST_CASE("the commands of the README and of other pages run") {
  for (const char* page : {"README.md", "docs/items.md", "docs/report.md", "docs/classifier.md"})
    CHECK_FALSE(follow(page).empty());
}

TEST_CASE("every analogy of the lesson's last corpus comes out for at least 18 of 20 seeds") {
  // The bits of a person's number are the three traits, and the answer differs from c as b does
  // from a.
  const std::vector<std::string> people{"man", "woman", "king",   "queen",
                                        "boy", "girl",  "prince", "princess"};
  std::string questions;
  for (int a = 0; a < 8; ++a) {
    for (int b = 0; b < 8; ++b) {
      for (int c = 0; c < 8; ++c) {
        if (a != b && a != c && ((a ^ b) & (a ^ c)) == 0)
          questions +=
              people[a] + " " + people[b] + " " + people[c] + " " + people[a ^ b ^ c] + "\n";
      }
    }
  }
  const testing::Scratch folder;
  folder.write("questions", questions);
  const auto outcome = folder.run("for seed in $(seq 20); do train --out o --overwrite --config " +
                                  testing::source_file("configs/analogy.json").string() +
                                  " --set training.seed=$seed evaluation.analogies=questions; done "
                                  "| grep -c 'analogies 1.0000'");
  CHECK(std::stoi(outcome.out) >= 18);
}

TEST_CASE("--example follows the example that the reader names") {
  const testing::Scratch folder;
  const auto explain = [&](const std::string& config, const std::string& example) {
    return folder.run("train --set training.epochs=2 --config " +
                      testing::source_file("configs/" + config + ".json").string() +
                      " --example '" + example + "'");
  };
  CHECK_THAT(explain("royal_family", "Queen -> realm").err, contains("that input has the targets"));
  CHECK_THAT(
      explain("royal_family", "Queen -> rule").out,
      contains(R"(We follow "queen" -> "rule")") && contains(R"(Here is "queen" -> "rule" again)"));
  CHECK_THAT(explain("royal_cbow", "strong").out,
             contains(R"(We follow "strong man" -> "prince")"));
  CHECK_THAT(explain("royal_glove", "queen -> rule").out,
             contains(R"(We follow "queen rule")") || contains(R"(We follow "rule queen")"));
  CHECK_THAT(explain("royal_family", "quen").err, contains("queen"));
  CHECK_THAT(explain("royal_family", "the").err, contains("stop word"));
  CHECK_THAT(folder.run("vectors similar out/royal_family The").err, contains("stop word"));
}

TEST_CASE("the commands for a real corpus run too", "[data]") {
  const auto data =
      testing::data_file("data/tutorials/shakespeare.txt").parent_path().parent_path();
  for (const char* page : {"docs/guide.md", "docs/train.md", "README.md"}) follow(page, data);
}
