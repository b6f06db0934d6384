// The commands of the `vectors` program.
#pragma once

#include <string>
#include <vector>

#include "apps/vectors/output/answer.hpp"
#include "models/evaluate/scores.hpp"

namespace cli {

int vectors_main(int argc, const char* const* argv);

/// The command line. Each command reads the part that it offers.
struct VectorsOptions {
  std::string file;
  bool json = false;
  std::vector<std::string> words;
  nn::Index top = 10;
  bool multiply = false;
  std::vector<std::string> analogies;
  std::vector<std::string> pairs;
  std::vector<std::string> sessions;
  nn::Index restrict = models::default_restrict;
  std::string out;
  bool overwrite = false;
  std::string format;
  std::optional<nn::Index> limit;
  nn::Index neighbours = 0;
  std::string layout;
  std::string target;
  std::string dictionary;
  std::vector<std::string> columns;
  bool all = false;
  std::string word_list;
  std::string names;
  nn::Index min_count = 0;
  std::vector<std::string> corpus;
  std::optional<std::string> column;
  std::vector<std::string> settings;
  nn::Index length = 30;
  nn::Index seed = 1;
  float temperature = 1;
};

namespace commands {

void info(const VectorsOptions& options);
void similar(const VectorsOptions& options);
void analogy(const VectorsOptions& options);
void similarity(const VectorsOptions& options);
void odd_one_out(const VectorsOptions& options);
void embed(const VectorsOptions& options);
void predict(const VectorsOptions& options);
void generate(const VectorsOptions& options);
void tokenize(const VectorsOptions& options);
void evaluate(const VectorsOptions& options);
void convert(const VectorsOptions& options);
void plot(const VectorsOptions& options);
void align(const VectorsOptions& options);

/// `predict` and `evaluate`, for a classifier.
void predict_labels(const models::TrainedModel& trained, const VectorsOptions& options);
Answer evaluate_labels(const models::TrainedModel& trained, const VectorsOptions& options);

}  // namespace commands
}  // namespace cli
