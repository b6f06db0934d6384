// Asking a classifier.
#include "apps/python/bindings.hpp"

namespace python {
namespace {

// `rows_of` is as in `Iterated::rows`.
Array label_probabilities(const models::Classifier& model, const nb::object& rows_of) {
  Iterated texts(nb::none(), false);
  const models::Supply supply{.rows = texts.rows(rows_of)};
  const auto values = std::make_shared<std::vector<float>>();
  {
    const Unlock unlock;
    Interrupts interrupts;
    model.predict_each(model.read({}, supply), [&](std::span<const float> shares, Index /*words*/) {
      values->insert(values->end(), shares.begin(), shares.end());
      interrupts.check();
    });
  }
  const Index labels = model.labels().size();
  return array_of(values->data(), {std::ssize(*values) / labels, labels}, values);
}

auto telling_words(const models::Classifier& model, Index count) {
  std::vector<std::vector<std::pair<std::string, float>>> lists;
  for (const models::Ranking& list : model.telling_words(std::max<Index>(count, 0)))
    lists.push_back(list.words);
  return lists;
}

}  // namespace

void bind_classifier(nb::module_& module) {
  nb::class_<models::Classifier>(module, "Classifier")
      .def("labels",
           [](const models::Classifier& model) {
             return words_of(model.labels().words(), "utf8", "replace");
           })
      .def("probabilities", label_probabilities)
      .def("telling_words", telling_words);
}

}  // namespace python
