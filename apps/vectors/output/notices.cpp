#include "apps/vectors/output/notices.hpp"

#include "apps/common/terminal.hpp"

namespace cli {

void notice(std::string_view message) {
  std::fputs(("vectors: " + printable(message) + "\n").c_str(), stderr);
}

void tell_notes(const models::Lexicon::Notes& notes) {
  if (!notes.built.empty())
    notice("built from n-grams, having never seen: " +
           shortened(printable(nn::join(notes.built)), 200));
  if (!notes.unknown.empty()) notice("left out the unknown words " + nn::join(notes.unknown));
}

}  // namespace cli
