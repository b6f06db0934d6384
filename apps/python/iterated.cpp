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
  if (are_texts_)
    return {
        .texts = [this](const models::AddText& add) { read([&](auto& one) { add(one.text); }); }};
  return {.records = [this](const models::AddRecord& add) {
    read([&](auto& one) { add(*one.list); });
  }};
}

models::RowSupply Iterated::rows(nb::object rows_of) {
  if (rows_of.is_none()) return {};
  records_ = std::move(rows_of);
  return [this](const models::Selection& wanted, const models::RecordSink& sink) {
    {
      const Lock lock;
      records_ = records_(wanted.column, wanted.keys);
    }
    read(sink, true);
  };
}

// In batches, since each taking of the lock may have to wait for another thread.
void Iterated::read(const models::RecordSink& add, bool are_rows) {
  constexpr double seconds_a_batch = 0.01;
  std::vector<models::Record> batch;
  Index line = 0;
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
        batch[count].line = ++line;
        are_rows ? convert_row(record, batch[count]) : convert(record, batch[count]);
      }
      if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    for (std::size_t i = 0; i < count; ++i) add(batch[i]);
  }
}

void Iterated::convert(nb::handle given, models::Record& record) {
  const bool is_text = nb::isinstance<nb::str>(given);
  if (are_texts_) {
    if (!is_text) refuse("the corpus began with a string, so each record must be one", given);
    record.text = utf8_of(given);
    return;
  }
  if (is_text || nb::isinstance<nb::bytes>(given) || nb::isinstance<nb::dict>(given))
    refuse("each record of this corpus must be a list of tokens", given);
  if (!record.list) record.list.emplace();
  record.list->clear();
  for (const nb::handle token : given) record.list->push_back(spelling(token));
}

// Its first cell is a text, an item or a list, and the others are keys.
void Iterated::convert_row(nb::handle row, models::Record& record) {
  const nb::object cell = row[0];
  record.text.clear();
  record.list.reset();
  if (nb::isinstance<nb::list>(cell)) {
    convert(cell, record);
  } else {
    record.text = spelling(cell);
  }
  record.keys.resize(nb::len(row) - 1);
  for (std::size_t i = 0; i < record.keys.size(); ++i)
    record.keys[i] = utf8_of(nb::str(nb::object(row[i + 1])));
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
