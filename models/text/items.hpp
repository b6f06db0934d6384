// Items, such as products or films, as files hold them: a list on each line, or in each cell.
#pragma once

#include "models/io/records.hpp"
#include "models/text/sources.hpp"

namespace models {

/// Takes the items of a record, with the record for its keys and the file's name for errors.
using ItemSink = std::function<void(const std::vector<std::string>& items, const Record&,
                                    const std::string& file)>;

/// A record's keys are its cells of `group_by`, and then that of `order_by`.
Reading read_items(const CorpusOptions& options, const FolderFilter& filter, const RowSupply& rows,
                   const ItemSink& sink);

}  // namespace models
