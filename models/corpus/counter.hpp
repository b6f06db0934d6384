// Tokenizing and counting, on all threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <span>
#include <thread>

#include "models/corpus/tally.hpp"
#include "models/text/reader.hpp"

namespace models {

/// Turns chunks into ids while their reader goes on. Which word gets which id varies with the
/// threads' timing, so nothing may depend on their order; the vocabulary gives the final ones.
class Counter {
 public:
  static constexpr nn::Id sentence_end = -1;
  static constexpr nn::Id record_end = -2;

  /// Adds to `words` and `counts`. `sink` gets the ids of each chunk in turn, on the caller's
  /// thread.
  Counter(const TokenizerOptions& options, Tally& words, std::vector<nn::Index>& counts,
          std::function<void(std::span<const nn::Id>)> sink);
  ~Counter();

  void add(Chunk chunk);

  /// Only after this are `words`, `counts` and the two below complete.
  void finish();

  nn::Index filtered = 0;
  nn::Index too_long = 0;

 private:
  class Worker;
  using Job = std::packaged_task<std::vector<nn::Id>(Worker&)>;

  bool work(Worker& worker, bool waits);
  void catch_up(std::size_t most_behind);

  std::mutex words_mutex_;
  Tally& words_;
  std::vector<nn::Index>& counts_;
  std::function<void(std::span<const nn::Id>)> sink_;
  std::vector<std::unique_ptr<Worker>> workers_;  // The first is the caller's.
  std::mutex jobs_mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  std::deque<std::future<std::vector<nn::Id>>> results_;
  bool is_closed_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace models
