// vectors embed
#include "apps/common/progress_line.hpp"
#include "apps/common/terminal.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/formats/result_files.hpp"
#include "models/formats/writers.hpp"
#include "models/query/documents.hpp"

namespace cli::commands {
namespace {

// The other formats name each row, here by its record's number, and are written from a whole table.
void write_numbered(const nn::TemporaryFile& values, Index records, Index width,
                    const Destination& destination) {
  std::vector<std::string> numbers;
  for (Index i = 1; i <= records; ++i) numbers.push_back(std::to_string(i));
  const nn::MappedFile mapped(values.path());
  const auto* const floats = reinterpret_cast<const float*>(mapped.bytes().data());
  const models::WordVectors vectors(models::Vocabulary(std::move(numbers)),
                                    std::span(floats, records * width), width);
  destination.write(vectors);
}

}  // namespace

void embed(const VectorsOptions& options) {
  if (options.file == "-" && std::ranges::count(options.corpus, "-") > 0)
    throw UsageError("standard input cannot hold the vectors and the text too");
  std::vector<std::string> inputs = options.corpus;
  inputs.push_back(options.file);
  const Destination destination(output_path(options.out), options.format, inputs,
                                options.overwrite);
  const models::CorpusOptions source = with_settings(
      {.path = options.corpus, .column = options.column}, options.settings, {"column", "unit"});
  const auto model = open_model(options.file);
  const Index width = model.vectors.dimensions();
  ProgressLine progress;
  const models::Documents documents(
      models::Lexicon(model), source, models::skip_results, [&](Index tokens) {
        if (progress.is_due())
          progress.show(fmt::format("reading: {} tokens", with_commas(tokens)));
      });
  if (documents.size() == 0) throw nn::Error("{:.300} holds no records", nn::join(options.corpus));

  Index done = 0;
  const auto embed_into = [&](const std::function<void(std::string_view)>& write) {
    return documents.embed([&](std::span<const float> values) {
      write(nn::bytes_of(values));
      done += std::ssize(values) / width;
      if (progress.is_due())
        progress.show(
            progress.bar(static_cast<double>(done) / static_cast<double>(documents.size())));
    });
  };
  Index empty = 0;
  if (destination.format() == "npy") {
    nn::OutputFile file(output_path(options.out));
    models::write_npy_header(documents.size(), width, file);
    empty = embed_into([&](std::string_view bytes) { file.write(bytes); });
    file.commit();
  } else {
    nn::TemporaryFile values("the records' vectors");
    empty = embed_into([&](std::string_view bytes) { values.write(done * width * 4, bytes); });
    write_numbered(values, documents.size(), width, destination);
  }
  progress.clear();

  if (const auto& skipped = documents.notes().skipped_files; !skipped.empty())
    notice(fmt::format("skipped files that are no text: {:.300}", nn::join(skipped)));
  std::string text = text_line("wrote {} rows to {}", with_commas(documents.size()), options.out);
  text += fmt::format("{} of them had no known word, and are zeros; {} of {} tokens were unknown\n",
                      with_commas(empty), with_commas(documents.unknown_tokens()),
                      with_commas(documents.tokens()));
  if (documents.built_words() > 0)
    text += with_commas(documents.built_words()) + " unseen words were built from n-grams\n";
  tell({text,
        {{"file", options.out},
         {"records", documents.size()},
         {"dimensions", width},
         {"empty_records", empty},
         {"tokens", documents.tokens()},
         {"unknown_tokens", documents.unknown_tokens()},
         {"built_words", documents.built_words()}}},
       options, false);
}

}  // namespace cli::commands
