#include "apps/vectors/output/destination.hpp"

#include <unistd.h>

#include "models/formats/result_files.hpp"
#include "models/formats/writers.hpp"

namespace cli {
namespace {

std::string format_of(const nn::Path& path) {
  const std::map<std::string, std::string> by_extension{
      {".txt", "text"},      {".vec", "text"}, {".bin", "binary"},
      {".glove", "glove"},   {".csv", "csv"},  {".safetensors", "safetensors"},
      {".tsv", "projector"}, {".npy", "npy"}};
  if (is_stream(path) && !path.has_extension()) return "text";
  auto extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xff));
  if (by_extension.contains(extension)) return by_extension.at(extension);
  throw UsageError(fmt::format("the name \"{}\" does not tell a format; add --to with one of {}",
                               path.string(), nn::join(Destination::formats())));
}

}  // namespace

nn::Path output_path(const std::string& name) { return name == "-" ? "/dev/stdout" : name; }

bool is_stream(const nn::Path& path) {
  std::error_code ignored;
  return nn::descriptor_of(path) >= 0 || is_other(path, ignored);
}

void refuse_to_replace(const nn::Path& output, const std::vector<std::string>& inputs,
                       bool overwrite) {
  for (const auto& input : inputs) {
    std::error_code missing;
    const bool is_result = equivalent(absolute(output).parent_path(), input, missing) &&
                           std::ranges::count(models::result_names, output.filename().string()) > 0;
    if (!is_result && !equivalent(output, models::model_path(input), missing)) continue;
    throw nn::Error("{} is an input; write to another file", output.string());
  }
  if (std::error_code ignored; !overwrite && exists(output, ignored) && !is_stream(output))
    throw nn::Error("{} exists; add --overwrite to replace it", output.string());
}

std::vector<std::string> Destination::formats() {
  return {"text", "binary", "glove", "safetensors", "csv", "projector", "npy"};
}

Destination::Destination(const nn::Path& path, const std::string& format,
                         const std::vector<std::string>& inputs, bool overwrite)
    : format_(format.empty() ? format_of(path) : format), files_{path} {
  if (models::unpacked_name(path) != path)
    throw UsageError("vectors writes no compressed files; compress the result afterwards");
  if (format_ == "projector" && is_stream(path))
    throw UsageError("the Projector takes two files; name a folder");
  if (format_ == "projector" && (format.empty() || path.extension() == ".tsv")) {
    files_.push_back(models::projector_metadata_path(path));
  } else if (format_ == "projector") {
    folder_ = path;
    files_ = {path / "vectors.tsv", path / "metadata.tsv"};
  }
  if (format_ == "npy") {
    if (is_stream(path) || path == models::word_list_path(path))
      throw UsageError("a matrix and its words take two files; give a name that ends in .npy");
    files_.push_back(models::word_list_path(path));
  }
  for (const auto& file : files_) refuse_to_replace(file, inputs, overwrite);
}

void Destination::write(const models::TrainedModel& model) const {
  models::WordVectors vectors = model.vectors;
  if (model.has_items() && (format_ == "text" || format_ == "binary" || format_ == "glove")) {
    const models::Respelled respelled = models::without_white_space(vectors);
    if (!respelled.notice.empty()) notice(respelled.notice);
    vectors = respelled.vectors;
  }
  if (std::error_code error; !folder_.empty() && !create_directory(folder_, error) && error) {
    throw nn::Error("cannot create {}: {}", folder_.string(), error.message());
  }
  nn::OutputFile file(files_.front());
  if (format_ == "text") models::write_word2vec_text(vectors, file);
  if (format_ == "binary") models::write_word2vec_binary(vectors, file);
  if (format_ == "glove") models::write_glove(vectors, file);
  if (format_ == "csv") models::write_csv(vectors, file);
  if (format_ == "safetensors") models::to_model_file(model).write(file);
  if (files_.size() == 2) {
    nn::OutputFile words(files_.back());
    (format_ == "npy" ? models::write_npy : models::write_projector)(vectors, file, words);
    file.close();
    words.commit();
  }
  file.commit();
}

void tell(const Answer& answer, const VectorsOptions& options, bool is_only_a_receipt) {
  if (nn::descriptor_of(output_path(options.out)) != STDOUT_FILENO)
    return answer.print(options.json);
  if (options.json || !is_only_a_receipt) std::fputs(answer.rendered(options.json).c_str(), stderr);
}

}  // namespace cli
