#include <CLI/CLI.hpp>

#include "apps/common/program.hpp"
#include "apps/pictures/pictures.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/formats/load.hpp"
#include "nn/base/error.hpp"

namespace cli {
namespace {

constexpr auto overview =
    R"(FILE is an output folder of train, a model.safetensors, word2vec text or binary, GloVe text or
fastText .vec or .bin, compressed or not. Without words, the queries read standard input.

Examples:
  vectors similar out/books "king - man + woman"
  vectors evaluate out/books --analogies questions-words.txt
  vectors convert glove.6B.100d.txt.gz glove.safetensors
  vectors plot --help)";

// CLI11 alone would read 010 as eight.
CLI::Validator count(nn::Index least, nn::Index most = models::most_vector_words) {
  const auto check = [=](std::string& text) {
    const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
    const auto value = std::strtoll(text.c_str(), nullptr, 10);
    if (text.empty() || !digits || value < least || value > most) {
      return fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most);
    }
    text = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

}  // namespace

int vectors_main(int argc, const char* const* argv) {
  CLI::App app("Use, score, compare and convert word vectors.", "vectors");
  app.footer(overview)->require_subcommand(0, 1);
  VectorsOptions options;
  std::map<std::string, void (*)(const VectorsOptions&)> bodies;
  CLI::App* command = nullptr;

  const auto add = [&](const char* name, auto body, const char* purpose,
                       const std::vector<std::string>& examples) {
    bodies[name] = body;
    const auto start = fmt::format("\n  vectors {} ", name);
    command = app.add_subcommand(name, purpose);
    command->footer("Examples:" + start + nn::join(examples, start));
    command->add_option("FILE", options.file, "The vectors")->required();
    command->add_flag("--json", options.json, "Print JSON");
  };
  const auto add_words = [&](const char* help) {
    command->add_option("WORD", options.words, help);
  };
  const auto add_count = [&](const char* name, nn::Index& value, const char* help, int least = 1) {
    command->add_option(name, value, help)->transform(count(least))->capture_default_str();
  };
  const auto add_limit = [&](const char* help, nn::Index most = models::most_vector_words) {
    command->add_option("--limit", options.limit, help)->transform(count(1, most));
  };
  const auto add_ranking = [&] {
    add_count("-n,--top", options.top, "How many words to list");
    command->add_option("--among", options.word_list,
                        "Answer only with the words of this file, one on each line");
    add_count("--min-count", options.min_count, "Answer only with words seen this often", 0);
    command->add_option("--names", options.names, "A table of names to show beside the items");
    command->add_option(
        "--set", options.settings,
        "How a table is stored, such as corpus.delimiter=:: or corpus.column=title");
  };
  const auto add_cosmul = [&] {
    command->add_flag("--cosmul", options.multiply, "Rank by 3CosMul instead of 3CosAdd");
  };
  const auto add_columns = [&](const std::string& help) {
    command->add_option("--columns", options.columns, help + ", by name or number, such as 1,2,4")
        ->delimiter(',')
        ->allow_extra_args(false);
  };
  const auto add_overwrite = [&] {
    command->add_flag("--overwrite", options.overwrite, "Replace a file that exists");
  };
  const auto add_all = [&] {
    CLI::Option* const all =
        command->add_flag("--all", options.all, "Write a table of the answers for every word");
    CLI::Option* const out =
        command->add_option("-o,--out", options.out, "The table: a .csv or a .tsv");
    if (command->get_name() != "predict") out->needs(all);
    add_overwrite();
  };
  const auto add_corpus = [&](const char* help) {
    CLI::Option* const corpus = command->add_option("--corpus", options.corpus, help);
    command->add_option("--column", options.column, "The column or JSON field that holds the text")
        ->needs(corpus);
    return corpus;
  };
  const auto add_format = [&] {
    add_overwrite();
    command->add_option("--to", options.format, "The format, if the extension does not tell")
        ->check(CLI::IsMember(Destination::formats()));
  };

  add("info", commands::info, "Show the format, the size and how a model was trained",
      {"out/books", "cc.en.300.vec.gz --json"});

  add("similar", commands::similar,
      "List the words nearest to a word, a sum of words or a sentence",
      {"out/books king queen", "out/books \"king - man + woman\" --top 3", "out/books < words.txt",
       "out/books --all --min-count 20 --out neighbours.tsv"});
  add_words("Words, sums or quoted sentences, each answered by itself");
  add_ranking();
  add_cosmul();
  add_all();

  add("analogy", commands::analogy, "A is to B as C is to what?",
      {"out/books man king woman", "out/books france paris italy --cosmul"});
  add_words("A, B and C");
  add_cosmul();
  add_ranking();

  add("similarity", commands::similarity, "Give the cosine between two words or sentences",
      {"out/books cat dog", R"(out/books "the king rules" "a queen reigns")"});
  add_words("Two words or quoted sentences");

  add("odd-one-out", commands::odd_one_out, "Find the word that fits the others least",
      {"out/books breakfast cereal dinner lunch"});
  add_words("Three or more words");

  add("embed", commands::embed, "Write a vector for each line, or each row of a table",
      {"out/books --corpus reviews.csv --column review --out reviews.npy"});
  add_corpus("Text files or folders, or - for standard input")->required();
  command->add_option("--set", options.settings,
                      "How the text is stored, such as corpus.encoding=windows-1252");
  command->add_option("-o,--out", options.out, "A .npy, or any format of convert")->required();
  add_format();

  add("predict", commands::predict,
      "List a text's labels, what goes with some items or words, or the next word",
      {R"(out/shop "oat milk" muesli)", "out/shop --all --top 5 --out recommendations.csv",
       R"(out/sherlock_bengio "mr sherlock" --top 3)", R"(out/reviews "a fine film")",
       "out/reviews --corpus new.csv --out labels.csv"});
  add_words("Items or words, which are taken together");
  add_corpus("For a classifier: write a table with a row for each record of these files");
  add_ranking();
  add_all();

  add("generate", commands::generate, "Continue a text, by a language_model or a bigram",
      {"out/sherlock_bengio \"my dear watson\" --words 50 --temperature 0.8 --seed 2"});
  add_words("The text so far");
  add_count("-n,--words", options.length, "How many words to add");
  command->add_option("--seed", options.seed, "Another seed gives another text")
      ->transform(count(0, std::numeric_limits<std::uint32_t>::max()))
      ->capture_default_str();
  command
      ->add_option("--temperature", options.temperature,
                   "Lower is tamer; 0 always takes the likeliest word")
      ->check(CLI::Range(0.0, 100.0))
      ->capture_default_str();

  add("tokenize", commands::tokenize,
      "Turn each line of standard input into the tokens that training would see",
      {"out/books < text.txt"});
  command->add_flag("--all", options.all, "Keep the words that are not in the vocabulary");

  add("evaluate", commands::evaluate,
      "Score on analogies, rated word pairs, held-out sessions or labelled texts",
      {"out/books --analogies questions-words.txt --pairs wordsim353.tsv --restrict 30000",
       "out/shop --sessions last_week.csv", "out/reviews --corpus held_out.csv"});
  add_corpus("For a classifier: labelled texts");
  command->add_option("--analogies", options.analogies, "Files of four words a line");
  command->add_option("--pairs", options.pairs, "Files of two words and a rating a line");
  command->add_option("--sessions", options.sessions,
                      "Sessions or baskets, in the form of the model's corpus");
  command->add_option("--set", options.settings,
                      "Where their form differs, such as corpus.group_by=user");
  add_columns("The words' columns and then any rating's");
  add_count("--restrict", options.restrict, "Use only this many of the first words");

  add("convert", commands::convert, "Write the vectors in another format",
      {"out/books books.vec", "big.bin small.csv --limit 5000", "out/books tsv --to projector"});
  command
      ->add_option(
          "OUT", options.out,
          "A .txt, .vec, .bin, .glove, .safetensors, .npy, .csv or .tsv, or - for standard output")
      ->required();
  add_format();
  add_limit("Write only this many of the first words");
  command->add_option("--words", options.word_list,
                      "Write only the words of this file, one on each line, in its order");

  add("plot", commands::plot, "Draw words as a labelled SVG picture",
      {"out/books --layout tsne --out words.svg",
       "out/books king paris red --neighbours 8 --out three.svg"});
  add_words("The words to draw; without them, the most frequent");
  command->add_option("-o,--out", options.out, "The picture")->required();
  add_overwrite();
  add_limit("How many of the most frequent words; 100 by default, and 2000 for tsne",
            most_mapped_words);
  command
      ->add_option("--layout", options.layout,
                   "pca keeps sums and long distances; tsne keeps neighbours, and is the default "
                   "above 150 words")
      ->check(CLI::IsMember({"pca", "tsne"}));
  add_count("--seed", options.seed, "For tsne", 0);
  add_count("--neighbours", options.neighbours, "Add this many neighbours of each word", 0);

  add("align", commands::align,
      "Rotate FILE onto TARGET, and list the words that moved more than noise explains",
      {"out/1890 out/2020 --out 1890.bin", "en.vec it.vec --dictionary en-it.txt --out en-it.vec"});
  command->add_option("TARGET", options.target, "The vectors that stay as they are")->required();
  command->add_option("-o,--out", options.out, "Where to write the rotated vectors");
  add_format();
  command->add_option("--dictionary", options.dictionary,
                      "A word of FILE and one of TARGET a line; by default, the shared words");
  add_columns("The dictionary's two columns");
  add_limit("Align on only this many of the first shared words or pairs");
  add_count("-n,--top", options.top, "How many words to list");

  const std::vector<std::string> names = nn::names_in(bodies);
  // CLI11 would list all the arguments, last first.
  const std::string first = argc > 1 ? argv[1] : "-";
  const bool is_unknown = !first.starts_with('-') && !bodies.contains(first);
  return run_program(app, is_unknown ? 1 : argc, argv, [&] {
    if (is_unknown)
      throw UsageError(
          fmt::format("unknown command \"{}\"{}", first, nn::did_you_mean(first, names)));
    if (app.get_subcommands().empty()) throw UsageError("name a command: " + nn::join(names));
    bodies.at(app.get_subcommands().front()->get_name())(options);
  });
}

}  // namespace cli
