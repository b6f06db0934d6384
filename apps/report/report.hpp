// report.html: one page, which needs no other file, about a finished run.
#pragma once

#include "apps/pictures/pictures.hpp"
#include "models/trace/forward_passes.hpp"
#include "models/training.hpp"

namespace cli {

class Report {
 public:
  /// Surveys the trained model's most frequent words, as many as fit a page of a few megabytes.
  explicit Report(models::Training& training);

  /// The levels to compare the loss with.
  std::vector<Reference> loss_references() const;

  /// The page's map, as embeddings.svg.
  std::string map_svg() const;

  /// People share the page, so it names no folder. `program` is how `train` was started, such as
  /// "./run train".
  void write(const nn::ByteSink& sink, const std::string& program) const;

 private:
  models::Training& training_;
  std::vector<nn::Index> words_;  // The corpus's ids of those on the map.
  models::WordVectors mapped_;
  std::optional<models::TsneMap> clusters_;
  models::ForwardPasses passes_;
};

/// The page before and after its data, made by embed.cmake from the files beside this one.
extern const std::string_view page_start;
extern const std::string_view page_end;

}  // namespace cli
