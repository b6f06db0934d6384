// Decoding: the TextReader of bytes.hpp.
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "models/io/bytes.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status) || encoding.empty()) {
    throw nn::Error("unknown encoding \"{}\"; try utf-8, utf-16le, windows-1252 or shift_jis",
                    encoding);
  }
  return converter;
}

void refuse_documents(std::string_view start, const std::string& name) {
  for (const auto& [signature, kind] : {std::pair{"%PDF-", "a PDF"},
                                        {"\xd0\xcf\x11\xe0\xa1\xb1", "a Word or Excel document"},
                                        {"{\\rtf", "an RTF document"}}) {
    if (start.starts_with(signature)) throw NotText("{} is {}; save it as plain text", name, kind);
  }
}

// ICU's substitution, with a count.
void replace_and_count(const void* count, UConverterToUnicodeArgs* arguments, const char* bytes,
                       std::int32_t size, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason <= UCNV_IRREGULAR) *static_cast<nn::Index*>(const_cast<void*>(count)) += size;
  UCNV_TO_U_CALLBACK_SUBSTITUTE(nullptr, arguments, bytes, size, reason, status);
}

}  // namespace

struct TextReader::State {
  State(ByteReader& reader, const std::optional<Decoding>& chosen)
      : bytes(reader),
        encoding(chosen ? chosen->encoding : "utf-8"),
        has_settings(chosen),
        raw(bytes.read()) {
    refuse_documents(raw, bytes.name());
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark = 0;
    const char* marked = ucnv_detectUnicodeSignature(raw.data(), raw.size(), &mark, &status);
    // ICU knows more marks, but ordinary text can begin like UTF-7's.
    if (marked != nullptr && std::string_view(marked).starts_with("UTF-") && raw[0] != '+') {
      encoding = marked;
      raw.remove_prefix(mark);
    }
    from = open_converter(encoding);
    if (chosen && chosen->replaces_invalid)
      ucnv_setToUCallBack(from.getAlias(), replace_and_count, &replaced, nullptr, nullptr, &status);
    const std::string_view start = raw.substr(0, 1024);
    if (!start.empty() && raw.find_first_not_of('\0') == std::string_view::npos)
      throw NotText("{} is not text: it starts with nothing but zero bytes", bytes.name());
    if (mark == 0 && ucnv_getMinCharSize(from.getAlias()) == 1 &&
        start.find('\0') != std::string_view::npos) {
      throw NotText("{} is not text: it holds zero bytes; if it is UTF-16, {}", bytes.name(),
                    has_settings ? "set corpus.encoding to \"utf-16le\"" : "save it as UTF-8");
    }
  }

  // Converts one block of bytes. ICU keeps a character that the block's end cuts in two.
  void decode() {
    if (raw.empty()) raw = bytes.read();
    ended = raw.empty();
    decoded.resize(4 * raw.size() + 64);
    char* target = decoded.data();
    const char* source = ended ? "" : raw.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to.getAlias(), from.getAlias(), &target, target + decoded.size(), &source,
                   source + raw.size(), pivot.data(), &pivot_source, &pivot_target,
                   pivot.data() + pivot.size(), false, ended, &status);
    raw = {};
    unread = unify_line_ends(target - decoded.data());
    line += std::ranges::count(unread, '\n');
    if (U_FAILURE(status)) {
      throw nn::Error("{} line {} is not valid {}; {}", bytes.name(), line, encoding,
                      has_settings
                          ? "to read past such bytes, set corpus.invalid_bytes to \"replace\". Or "
                            "set corpus.encoding, which applies to every file without a byte-order "
                            "mark: windows-1252 for Western European text from Windows or Excel, "
                            "windows-1251 for Russian, gb18030 for Chinese, shift_jis for Japanese"
                          : "save it as UTF-8");
    }
  }

  std::string_view unify_line_ends(std::size_t size) {
    const std::string_view text(decoded.data(), size);
    if (!after_return && text.find('\r') == std::string_view::npos) return text;
    std::size_t kept = 0;
    for (const char byte : text) {
      if (byte != '\n' || !after_return) decoded[kept++] = byte == '\r' ? '\n' : byte;
      after_return = byte == '\r';
    }
    return text.substr(0, kept);
  }

  bool has_text() {
    while (unread.empty() && !ended) decode();
    return !unread.empty();
  }

  ByteReader& bytes;
  std::string encoding;
  bool has_settings;
  nn::Index replaced = 0;
  std::string_view raw;
  icu::LocalUConverterPointer from;
  icu::LocalUConverterPointer to = open_converter("utf-8");
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  std::string decoded;
  std::string_view unread;
  nn::Index line = 1;
  bool after_return = false;
  bool ended = false;
};

TextReader::TextReader(ByteReader& bytes, const std::optional<Decoding>& chosen)
    : state_(std::make_unique<State>(bytes, chosen)) {}

TextReader::~TextReader() = default;

std::string_view TextReader::read() {
  state_->has_text();
  return std::exchange(state_->unread, {});
}

std::string_view TextReader::peek() {
  state_->has_text();
  return state_->unread;
}

nn::Index TextReader::replaced_bytes() const { return state_->replaced; }

bool TextReader::read_line(std::string& line) {
  line.clear();
  while (state_->has_text()) {
    std::string_view& unread = state_->unread;
    const std::size_t end = unread.find('\n');
    line += unread.substr(0, end);
    if (line.size() > longest_record) {
      throw nn::Error("{} line {} is longer than {} MiB, the limit for one record", name(),
                      state_->line - std::ranges::count(unread, '\n'), longest_record >> 20);
    }
    unread.remove_prefix(end == std::string_view::npos ? unread.size() : end + 1);
    if (end != std::string_view::npos) return true;
  }
  return !line.empty();
}

void TextReader::skip(nn::Index characters) {
  for (; characters > 0 && state_->has_text(); --characters) take_character(state_->unread);
}

const std::string& TextReader::name() const { return state_->bytes.name(); }

std::string read_text(const nn::Path& path, nn::Index most_bytes) {
  ByteReader bytes(path);
  TextReader reader(bytes);
  std::string text;
  for (std::string_view block; !(block = reader.read()).empty();) {
    text += block;
    if (std::ssize(text) > most_bytes) {
      throw nn::Error("{} is too large: the limit for this kind of file is {} bytes", bytes.name(),
                      nn::with_commas(most_bytes));
    }
  }
  if (bytes.next_file()) throw nn::Error("{} holds several files; unpack one", path.string());
  return text;
}

}  // namespace models
