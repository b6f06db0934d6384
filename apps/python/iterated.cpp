// From Python's objects to records of tokens.
#include "apps/python/bindings.hpp"

namespace python {
namespace {

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

[[noreturn]] void refuse(const char* rule, nb::handle given) {
  throw nb::type_error(fmt::format("{}, not {}", rule, nb::inst_name(given).c_str()).c_str());
}

}  // namespace

models::Supply Iterated::supply() {
  if (records_.is_none()) return {};
  if (!are_texts_) return {.records = [this](const models::AddRecord& add) { read(add); }};
  return {.texts = [this](const models::AddText& add) {
    read([&](const Tokens& text) { add(text[0]); });
  }};
}

// In batches, since each taking of the lock may have to wait for another thread.
void Iterated::read(const models::AddRecord& add) {
  constexpr double seconds_a_batch = 0.01;
  std::vector<Tokens> batch;
  for (bool is_over = false; !is_over;) {
    std::size_t count = 0;
    {
      const Lock lock;
      const nb::iterator iterator = nb::iter(records_);
      for (const nn::Stopwatch watch; count % 16 != 0 || watch.seconds() < seconds_a_batch;
           ++count) {
        const nb::object record = nb::steal(PyIter_Next(iterator.ptr()));
        is_over = !record.is_valid();
        if (is_over) break;
        if (count == batch.size()) batch.emplace_back();
        convert(record, batch[count]);
      }
      if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    for (std::size_t i = 0; i < count; ++i) add(batch[i]);
  }
}

void Iterated::convert(nb::handle record, Tokens& tokens) {
  tokens.clear();
  const bool is_text = nb::isinstance<nb::str>(record);
  if (are_texts_) {
    if (!is_text) refuse("the corpus began with a string, so each record must be one", record);
    tokens.emplace_back(utf8_of(record));
    return;
  }
  if (is_text || nb::isinstance<nb::bytes>(record) || nb::isinstance<nb::dict>(record))
    refuse("each record of this corpus must be a list of tokens", record);
  for (const nb::handle token : record) tokens.push_back(spelling(token));
}

std::string Iterated::spelling(nb::handle token) {
  if (nb::isinstance<nb::str>(token)) {
    std::string text(utf8_of(token));
    if (text[0] == '-' || (text[0] >= '0' && text[0] <= '9')) numerals.insert(text);
    return text;
  }
  if (PyIndex_Check(token.ptr()) == 0 || PyBool_Check(token.ptr()))
    refuse("a token must be a string or an integer", token);
  const nb::object number = nb::steal(PyNumber_Index(token.ptr()));
  if (!number.is_valid()) throw nb::python_error();
  long long small = 0;
  return *integers
              .insert(nb::try_cast(number, small) ? std::to_string(small)
                                                  : std::string(utf8_of(nb::str(number))))
              .first;
}

}  // namespace python
