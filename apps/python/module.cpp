// The module itself, its errors, and Python's lock.
#include <unistd.h>

#include "apps/python/bindings.hpp"
#include "nn/train/model.hpp"

namespace python {
namespace {

// Python ends a daemon thread that asks for the lock during its exit, in a way that C++ cannot
// survive.
void wait_if_exiting() {
  while (Py_IsInitialized() == 0) pause();
}

// The class in errors.py.
const char* python_class(const nn::Error& error) {
  if (dynamic_cast<const models::UnknownWord*>(&error) != nullptr) return "UnknownKeyError";
  if (dynamic_cast<const nn::CutShort*>(&error) != nullptr) return "CutShortError";
  return dynamic_cast<const nn::Diverged*>(&error) != nullptr ? "DivergedError" : "Error";
}

// A message may quote bytes that are not UTF-8.
void raise_error(const std::exception_ptr& thrown, void* errors) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nn::Error& error) {
    const std::string_view text = error.what();
    const nb::object message =
        nb::steal(PyUnicode_DecodeUTF8(error.what(), std::ssize(text), "replace"));
    PyErr_SetObject(nb::getattr(static_cast<PyObject*>(errors), python_class(error)).ptr(),
                    message.ptr());
  }
}

}  // namespace

Array array_of(const float* values, const nn::Shape& shape, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule capsule(new Owner(std::move(owner)),
                            [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  return {const_cast<float*>(values), extents.size(), extents.data(), capsule};
}

nb::list words_of(std::span<const std::string> words, const std::string& encoding,
                  const std::string& errors) {
  nb::list texts;
  for (const std::string& word : words) {
    const nb::object text = nb::steal(
        PyUnicode_Decode(word.c_str(), std::ssize(word), encoding.c_str(), errors.c_str()));
    if (!text.is_valid()) throw nb::python_error();
    texts.append(text);
  }
  return texts;
}

Lock::NotAtExit::NotAtExit() { wait_if_exiting(); }

Unlock::~Unlock() {
  wait_if_exiting();
  PyEval_RestoreThread(state_);
}

void Interrupts::check() {
  if (since_checked_.seconds() < 0.1) return;
  const Lock lock;
  since_checked_ = {};
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace nb = nanobind;
  nb::set_leak_warnings(false);
  nb::object errors = nb::module_::import_("wordloom.errors");
  nb::register_exception_translator(python::raise_error, errors.release().ptr());
  module.attr("version") = WORDLOOM_VERSION;
  python::bind_model(module);
  python::bind_classifier(module);
  python::bind_rows(module);
  python::bind_online(module);
  python::bind_phrases(module);
  python::bind_training(module);
}
