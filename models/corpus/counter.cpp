#include "models/corpus/counter.hpp"

#include "nn/cpu/parallel.hpp"

namespace models {

using nn::Id;
using nn::Index;

// It numbers the words by itself, so that it needs the shared table only for those new to it.
class Counter::Worker {
 public:
  Worker(Counter& owner, const Tokenizer& tokenizer)
      : text(tokenizer, [this](std::string_view token) { add(token); }),
        lists(tokenizer.for_lists(), [this](std::string_view token) { add(token); }),
        owner_(owner) {}

  std::vector<Id> count(const Chunk& chunk) {
    std::string_view rest = chunk.text;
    for (const auto& [size, ending, is_list] : chunk.parts) {
      TokenStream& stream = is_list ? lists : text;
      stream.write(rest.substr(0, size));
      rest.remove_prefix(size);
      if (ending == Ending::nothing) continue;
      stream.flush();
      number_queued();
      ids_.push_back(ending == Ending::record ? record_end : sentence_end);
    }
    text.flush();
    lists.flush();
    number_queued();
    share_new_words();
    for (Id& id : ids_) {
      if (id < 0) continue;
      ++own_[id].count;
      id = own_[id].shared;
    }
    if (words_.size() > most_own_words) hand_in();
    std::vector<Id> ids = ids_;
    ids_.clear();
    return ids;
  }

  void hand_in() {
    const std::lock_guard lock(owner_.words_mutex_);
    owner_.counts_.resize(owner_.words_.size());
    for (const auto [shared, count] : own_) owner_.counts_[shared] += count;
    own_.clear();
    words_ = {};
  }

  TokenStream text;
  TokenStream lists;

 private:
  static constexpr Index batch_size = 256;
  static constexpr Index most_own_words = 250'000;

  void add(std::string_view token) {
    words_.queue(token);
    if (words_.queued() == batch_size) number_queued();
  }

  void number_queued() {
    words_.add_queued(batch_);
    ids_.insert(ids_.end(), batch_.begin(), batch_.end());
  }

  void share_new_words() {
    const std::lock_guard lock(owner_.words_mutex_);
    while (std::ssize(own_) < words_.size()) {
      const Index last = std::min(std::ssize(own_) + batch_size, words_.size());
      for (Index id = std::ssize(own_); id < last; ++id)
        owner_.words_.queue(words_.word(static_cast<Id>(id)));
      owner_.words_.add_queued(batch_);
      for (const Id shared : batch_) own_.push_back({shared, 0});
    }
  }

  struct Word {
    Id shared;
    Index count;
  };

  Counter& owner_;
  Tally words_;
  std::vector<Word> own_;
  std::vector<Id> batch_;
  std::vector<Id> ids_;
};

Counter::Counter(const TokenizerOptions& options, Tally& words, std::vector<Index>& counts,
                 std::function<void(std::span<const Id>)> sink)
    : words_(words), counts_(counts), sink_(std::move(sink)) {
  constexpr int most_workers = 16;  // One reader cannot feed more.
  const Tokenizer tokenizer(options);
  for (int i = 0; i < std::min(nn::threads(), most_workers); ++i)
    workers_.push_back(std::make_unique<Worker>(*this, tokenizer));
}

Counter::~Counter() {
  {
    const std::lock_guard lock(jobs_mutex_);
    is_closed_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Counter::add(Chunk chunk) {
  Job job([given = std::move(chunk)](Worker& worker) { return worker.count(given); });
  results_.push_back(job.get_future());
  {
    const std::lock_guard lock(jobs_mutex_);
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
  // A small corpus needs no threads.
  if (results_.size() > 1 && helpers_.size() + 1 < workers_.size()) {
    helpers_.emplace_back([this, &worker = *workers_[helpers_.size() + 1]] {
      while (work(worker, true)) {
      }
    });
  }
  catch_up(8 * workers_.size());
}

void Counter::finish() {
  catch_up(0);
  for (const auto& worker : workers_) {
    worker->hand_in();
    filtered += worker->text.filtered() + worker->lists.filtered();
    too_long += worker->text.too_long() + worker->lists.too_long();
  }
}

// Does one job. A helper waits for it until the counter ends; the caller does not wait.
bool Counter::work(Worker& worker, bool waits) {
  std::unique_lock lock(jobs_mutex_);
  if (waits) wake_.wait(lock, [this] { return !jobs_.empty() || is_closed_; });
  if (jobs_.empty() || is_closed_) return false;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  job(worker);
  return true;
}

// Passes on the oldest results. While one is not ready, the caller helps with later chunks.
void Counter::catch_up(std::size_t most_behind) {
  for (; results_.size() > most_behind; results_.pop_front()) {
    while (results_.front().wait_for(std::chrono::seconds(0)) != std::future_status::ready &&
           work(*workers_[0], false)) {
    }
    sink_(results_.front().get());
  }
}

}  // namespace models
