#include "apps/vectors/output/names.hpp"

#include <ranges>
#include <set>

#include "apps/vectors/input.hpp"
#include "models/io/numbers.hpp"
#include "models/io/records.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace cli {

Names::Names(const VectorsOptions& options, const models::Lexicon& lexicon) {
  if (options.names.empty() && !options.settings.empty())
    throw UsageError("--set says how the table of --names is stored, so it needs that");
  if (options.names.empty()) return;
  const models::CorpusOptions source = with_settings({}, options.settings, {"column"});
  models::ByteReader bytes(options.names);
  models::TextReader reader(
      bytes,
      models::Decoding{source.encoding, source.invalid_bytes == models::InvalidBytes::replace});
  models::TableReader table([&](std::string& line) { return reader.read_line(line); },
                            reader.name(), {.separators = ",;\t|", .delimiter = source.delimiter});
  std::vector<std::vector<std::string>> rows;
  std::vector<std::set<Index>> known(table.width());
  std::vector<Index> repeats(table.width());
  std::vector<Index> texts(table.width());
  for (models::Row row; table.next(row); rows.push_back(std::move(row.cells))) {
    row.cells.resize(table.width());
    for (std::size_t column = 0; column < table.width(); ++column) {
      const std::string_view cell = models::trim(row.cells[column]);
      // A row's number, as pandas writes it without a header, would match many ids.
      const bool is_unnamed = !rows.empty() && rows[0][column].empty();
      const auto item = lexicon.vectors().find(models::without_zero_fraction(cell));
      // An item that stands twice in a column shows that it holds something else.
      if (item && !is_unnamed && !known[column].insert(*item).second) ++repeats[column];
      texts[column] +=
          cell.find_first_not_of("0123456789.,:/+- T") == std::string_view::npos ? 0 : 1;
    }
  }
  const auto fit = [&](std::size_t column) {
    return std::pair(known[column].size(), -repeats[column]);
  };
  const std::size_t ids =
      std::ranges::max(std::views::iota(std::size_t{0}, table.width()), {}, fit);
  if (table.width() < 2 || known[ids].empty())
    throw nn::Error(
        "{} has no column of the model's items beside one of names; if its cells are separated in "
        "another way, say so as in --set corpus.delimiter=::",
        options.names);
  std::optional<std::size_t> names;
  if (source.column) {
    names = models::find_name(rows[0], *source.column);
    if (!names) names = models::find_number(*source.column, table.width());
  }
  for (std::size_t column = 0; column < table.width() && !names && !source.column; ++column) {
    if (column != ids && 2 * texts[column] > std::ssize(rows)) names = column;
  }
  if (!names)
    throw nn::Error("set corpus.column to the column of names in {}: one of {}", options.names,
                    models::quoted_names(rows[0]));
  for (const auto& cells : rows)
    names_.try_emplace(std::string(models::without_zero_fraction(models::trim(cells[ids]))),
                       models::trim(cells[*names]));
}

std::string Names::of(const std::string& item) const {
  const auto found = names_.find(std::string(models::without_zero_fraction(item)));
  return found == names_.end() ? "" : found->second;
}

}  // namespace cli
