// The readers behind load.hpp, one for each family of formats.
#pragma once

#include <utility>

#include "models/formats/load.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

constexpr std::size_t longest_vector_line = 64 * most_vector_dimensions;

/// Bytes that can be looked at before they are taken. Views last until the next `peek`.
class Input {
 public:
  Input(std::function<std::string_view()> read, std::string name)
      : read_(std::move(read)), name_(std::move(name)) {}

  // At least `count` bytes, or all that are left.
  std::string_view peek(std::size_t count) {
    while (buffer_.size() - start_ < count && !ended_) {
      const auto block = read_();
      buffer_.erase(0, std::exchange(start_, 0)).append(block);
      ended_ = block.empty();
    }
    return std::string_view(buffer_).substr(start_);
  }

  // The bytes before the next `end`, or all that are left. It looks no further than `most`.
  std::string_view peek_until(char end, std::size_t most) {
    for (std::size_t count = 1;; count *= 2) {
      const auto bytes = peek(count).substr(0, most + 1);
      const auto at = bytes.find(end);
      if (at != std::string_view::npos || ended_ || bytes.size() > most) return bytes.substr(0, at);
      count = bytes.size();
    }
  }

  std::string take_rest() {
    peek(std::string::npos);
    return std::move(buffer_.erase(0, std::exchange(start_, 0)));
  }

  void skip(std::size_t count) {
    count = std::min(count, buffer_.size() - start_);
    start_ += count;
    offset_ += count;
  }

  const std::string& name() const { return name_; }
  nn::Index offset() const { return offset_; }

  template <class Kind = nn::Error, class... Args>
  Kind error(fmt::format_string<Args...> cause, Args&&... args) const {
    return Kind("cannot read {}: {}", name_, fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  std::function<std::string_view()> read_;
  std::string name_;
  std::string buffer_;
  std::size_t start_ = 0;
  nn::Index offset_ = 0;
  bool ended_ = false;
};

/// word2vec text or binary, or GloVe text. `file_size` is 0 if it is not known.
TrainedModel read_word2vec(Input& input, nn::Index file_size, nn::Index limit);

/// A CSV or TSV file with a word and its values in each row; or nothing, with the input untouched.
std::optional<TrainedModel> read_vector_table(Input& input);

/// A model that fastText saved.
bool is_fasttext(std::string_view start);
TrainedModel read_fasttext(std::string_view bytes, const std::string& name);

/// These hold only values. Their words are in a file beside `path`.
TrainedModel read_npy(Input& input, const nn::Path& path);
TrainedModel read_bare_table(const nn::Safetensors& file, const nn::Path& path);
std::optional<TrainedModel> read_projector(Input& input, const nn::Path& path);

/// Leaves out the rows of repeated words, and those whose word is empty or ends in a line feed.
TrainedModel collected(std::vector<std::string> words, std::vector<float> values,
                       nn::Index dimensions, std::string format, bool skips_empty = true);

}  // namespace models
