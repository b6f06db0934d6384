#include "nn/base/error.hpp"

#include "nn/base/index.hpp"

namespace nn {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b, std::vector<std::size_t>& row) {
  row.resize(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> nearest_spellings(std::string_view word,
                                           std::span<const std::string_view> candidates,
                                           std::size_t count) {
  constexpr std::size_t longest = 64;  // The distance is quadratic in the length.
  std::vector<std::size_t> row;
  std::vector<Index> edits;
  for (const auto candidate : candidates)
    edits.push_back(edit_distance(word.substr(0, longest), candidate.substr(0, longest), row));
  std::vector<std::string> nearest;
  for (const Index i :
       top_ids(in_order(std::ssize(edits)), count, [&](Index at) { return -edits[at]; }))
    nearest.emplace_back(candidates[i]);
  return nearest;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return {};
  const std::vector<std::string_view> views(candidates.begin(), candidates.end());
  return fmt::format("; did you mean \"{}\"?", nearest_spellings(word, views, 1).front());
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const auto& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string shell_word(std::string_view text) {
  constexpr auto plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
  if (!text.empty() && text.find_first_not_of(plain) == text.npos) return std::string(text);
  std::string quoted = "'";
  for (const char byte : text) quoted += byte == '\'' ? R"('\'')" : std::string(1, byte);
  return quoted + "'";
}

std::string with_commas(long long number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    digits.insert(at, 1, ',');
  return digits;
}

}  // namespace nn
