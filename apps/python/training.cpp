// A whole run in one call, so that Python never holds a training that is under way.
#include "apps/python/bindings.hpp"
#include "apps/report/report.hpp"
#include "apps/report/run_pictures.hpp"
#include "apps/train/progress_bar.hpp"
#include "models/run/run.hpp"

namespace python {
namespace {

using models::Training;

constexpr const char* program = "wordloom train";  // For the commands that the report offers.

/// The fields of `Job` in job.py.
struct Job {
  explicit Job(const nb::object& job)
      : corpus(job.attr("records"), nb::cast<bool>(job.attr("are_texts"))),
        request{nb::cast<std::string>(job.attr("config")),
                nb::cast<std::vector<std::string>>(job.attr("files")),
                nb::cast<std::vector<std::string>>(job.attr("changes")),
                nb::cast<std::string>(job.attr("out")),
                nb::cast<bool>(job.attr("resume")),
                nb::cast<bool>(job.attr("overwrite"))},
        show(job.attr("show")),
        on_epoch(job.attr("on_epoch")),
        describe_keys(job.attr("describe_keys")) {
    const models::Supply supply = corpus.supply();
    options = {.records = supply.records,
               .texts = supply.texts,
               .rows = corpus.rows(job.attr("rows_of")),
               .takes_snapshots = nb::cast<bool>(job.attr("makes_report"))};
    if (const nb::object start = job.attr("start"); !start.is_none()) {
      options.start = {nb::cast<const Model&>(start).trained};
      options.start->model.python_notes = nb::cast<std::string>(job.attr("start_notes"));
    }
  }

  Iterated corpus;
  models::RunRequest request;
  models::TrainingOptions options;
  nb::object show;
  nb::object on_epoch;
  nb::object describe_keys;
};

struct Outcome {
  std::optional<Model> model;
  std::map<std::string, std::vector<double>> history;
  std::string report;
};

class Runner {
 public:
  explicit Runner(Job& job)
      : job_(job), bar_([&job](const std::string& line) {
          const Lock lock;
          job.show(line);
        }) {
    job.options.on_setup = [this](Index tokens) {
      interrupts_.check();
      bar_.reading(tokens);
      return true;
    };
    if (!job.on_epoch.is_none())
      job.options.on_epoch = [this](Training& training) { end_epoch(training); };
  }

  Outcome in_memory() {
    Training training(job_.request.read_config(), job_.options);
    describe_keys(training);
    training.run([&] { return keep_going(training); });
    if (failure_) std::rethrow_exception(failure_);
    Outcome outcome = outcome_of(training);
    if (!job_.options.takes_snapshots) return outcome;
    const nn::Threads threads(*training.config().training.threads);
    cli::Report(training).write([&](std::string_view bytes) { outcome.report += bytes; }, program);
    return outcome;
  }

  Outcome in_folder() {
    models::Run run(job_.request, job_.options);
    if (run.start() == models::Run::Start::finished_already) return {};
    describe_keys(run.training());
    run.train([&] { return keep_going(run.training()); });
    if (failure_ && run.training().share_done() < 1) std::rethrow_exception(failure_);
    run.publish(
        [&](models::OutputFolder& folder) { cli::add_pictures(run.training(), folder, program); });
    if (failure_) std::rethrow_exception(failure_);
    return {};
  }

 private:
  static Outcome outcome_of(Training& training) {
    const auto& series = training.progress().history.series;
    return {Model{training.result()}, {series.begin(), series.end()}, {}};
  }

  void describe_keys(Training& training) const {
    const auto in_vocabulary = [&](const auto& spellings) {
      std::vector<std::string> kept;
      for (const std::string& word : spellings) {
        if (training.corpus().vocabulary().find(word)) kept.push_back(word);
      }
      return kept;
    };
    const models::TrainedModel* old = training.start();
    const auto old_words = old != nullptr
                               ? old->vectors.vocabulary().words().first(old->vectors.size())
                               : std::span<const std::string>();
    const Lock lock;
    training.python_notes = nb::cast<std::string>(
        job_.describe_keys(in_vocabulary(job_.corpus.integers), in_vocabulary(job_.corpus.numerals),
                           training.task().words(), words_of(old_words, "utf8", "replace"),
                           old != nullptr ? old->python_notes : ""));
  }

  // An exception waits until the run has stopped in good order, with its checkpoint.
  void guarded(const std::function<void()>& work) {
    try {
      if (!failure_) work();
    } catch (const nb::python_error&) {
      failure_ = std::current_exception();
    }
  }

  bool keep_going(const Training& training) {
    guarded([&] {
      interrupts_.check();
      bar_.training(training);
    });
    return !failure_;
  }

  void end_epoch(Training& training) {
    guarded([&] {
      Outcome now = outcome_of(training);
      const Lock lock;
      job_.on_epoch(std::move(now.model), now.history);
    });
  }

  Job& job_;
  cli::ProgressBar bar_;
  Interrupts interrupts_;
  std::exception_ptr failure_;
};

auto train(const nb::object& given) {
  Job job(given);
  Runner runner(job);
  const Unlock unlock;
  Outcome outcome = job.request.out.empty() ? runner.in_memory() : runner.in_folder();
  return std::tuple(std::move(outcome.model), std::move(outcome.history),
                    std::move(outcome.report));
}

}  // namespace

void bind_training(nb::module_& module) { module.def("train", train); }

}  // namespace python
