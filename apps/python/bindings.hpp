// What the files of the native module share. wordloom/_core.pyi describes it for Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unordered_set.h>
#include <nanobind/stl/vector.h>

#include <unordered_set>

#include "models/corpus/supply.hpp"
#include "models/query/classifier.hpp"
#include "models/query/predictor.hpp"
#include "nn/base/stopwatch.hpp"

namespace python {

namespace nb = nanobind;
using nn::Index;

/// A trained model, which never changes. Python's lock guards the parts that are made on demand.
struct Model {
  models::TrainedModel trained;
  std::optional<models::Questions> asked{};
  std::optional<models::Predictor> predicting{};
  std::optional<models::Classifier> classifying{};

  const models::Questions& questions() { return asked ? *asked : asked.emplace(trained); }
  const models::Classifier& classifier() {
    return classifying ? *classifying : classifying.emplace(trained);
  }
  const models::Predictor& predictor() {
    return predicting ? *predicting : predicting.emplace(trained);
  }
};

/// A NumPy array of floats, as it is given; and one that is handed back.
template <int axes>
using Given = nb::ndarray<const float, nb::ndim<axes>, nb::c_contig, nb::device::cpu>;
using Array = nb::ndarray<nb::numpy, float>;

/// An array on memory that `owner` keeps alive.
Array array_of(const float* values, const nn::Shape& shape, std::shared_ptr<const void> owner);

nb::list words_of(std::span<const std::string> words, const std::string& encoding,
                  const std::string& errors);

/// Takes Python's lock for as long as it lives.
class Lock {
 public:
  Lock() = default;

 private:
  struct NotAtExit {
    NotAtExit();
  } not_at_exit_;
  nb::gil_scoped_acquire acquired_;
};

/// Gives Python's lock up for as long as it lives.
class Unlock {
 public:
  Unlock() : state_(PyEval_SaveThread()) {}
  ~Unlock();
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;

 private:
  PyThreadState* state_;
};

/// For long work without the lock: throws if Ctrl-C was pressed. It may be called at any rate.
class Interrupts {
 public:
  void check();

 private:
  nn::Stopwatch since_checked_;
};

/// A Python iterator of token lists or of strings, for the library to read without the lock.
class Iterated {
 public:
  Iterated(nb::object records, bool are_texts)
      : records_(std::move(records)), are_texts_(are_texts) {}

  /// Empty if the iterator is None.
  models::Supply supply();

  /// The same for a table: `rows_of(column, keys)` gives a tuple of those cells for each row.
  models::RowSupply rows(nb::object rows_of);

  /// The spellings of the tokens that were integers, and of the strings that look like one.
  std::unordered_set<std::string> integers;
  std::unordered_set<std::string> numerals;

 private:
  void read(const models::RecordSink& add, bool are_rows = false);
  void convert(nb::handle given, models::Record& record);
  void convert_row(nb::handle row, models::Record& record);
  std::string spelling(nb::handle token);

  nb::object records_;
  bool are_texts_;
};

void bind_classifier(nb::module_& module);
void bind_model(nb::module_& module);
void bind_rows(nb::module_& module);
void bind_online(nb::module_& module);
void bind_phrases(nb::module_& module);
void bind_training(nb::module_& module);

}  // namespace python
