// HTML in text that came from the web.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "nn/base/index.hpp"

namespace models {

/// Turns tags into spaces, and entities into their characters. Whatever is not plainly one of
/// those stays, so that no text is lost. Line ends stay too.
class MarkupFilter {
 public:
  explicit MarkupFilter(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

  /// Takes whole characters, cut anywhere.
  void write(std::string_view text);

  /// Ends a text: nothing reaches across this.
  void flush();

  nn::Index tags() const { return tags_; }

 private:
  std::string_view filter(std::string_view text, bool is_whole);

  std::function<void(std::string_view)> sink_;
  std::string held_;
  nn::Index tags_ = 0;
};

}  // namespace models
