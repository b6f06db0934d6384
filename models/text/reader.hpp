// From a config's files to chunks of text, which threads can tokenize apart.
#pragma once

#include "models/io/records.hpp"
#include "models/text/sources.hpp"
#include "models/text/units.hpp"

namespace models {

/// Text that starts and ends between tokens.
struct Chunk {
  struct Part {
    std::size_t size;
    Ending ending;
    bool is_list;  ///< It is tokens already.
  };

  std::string text;
  std::vector<Part> parts;
};

/// `rows`, if they are given, take the place of the files.
Reading read_chunks(const CorpusOptions& options, const FolderFilter& filter, const RowSupply& rows,
                    const std::function<void(Chunk)>& sink);

}  // namespace models
