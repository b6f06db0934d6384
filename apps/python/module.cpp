// The module itself, its errors, and Python's lock.
#include <unistd.h>

#include "apps/python/bindings.hpp"

namespace python {
namespace {

// Python ends a daemon thread that asks for the lock during its exit, in a way that C++ cannot
// survive.
void wait_if_exiting() {
  while (Py_IsInitialized() == 0) pause();
}

// A message may quote bytes that are not UTF-8.
void raise_error(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nn::Error& error) {
    const std::string_view text = error.what();
    const nb::object message =
        nb::steal(PyUnicode_DecodeUTF8(error.what(), std::ssize(text), "replace"));
    PyErr_SetObject(static_cast<PyObject*>(type), message.ptr());
  }
}

}  // namespace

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
  nb::object error = nb::module_::import_("wordloom.errors").attr("Error");
  nb::register_exception_translator(python::raise_error, error.release().ptr());
  module.attr("version") = WORDLOOM_VERSION;
  python::bind_vectors(module);
  python::bind_training(module);
}
