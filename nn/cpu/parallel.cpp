#include "nn/cpu/parallel.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "nn/base/error.hpp"

namespace nn {
namespace {

thread_local ThreadPool* own_pool = nullptr;

// Waking a thread takes as long as a small task, so one that expects more stays awake for a moment.
void linger(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_ready) {
  using namespace std::chrono;
  lock.unlock();
  const auto end = steady_clock::now() + 200us;
  while (!is_ready() && steady_clock::now() < end) std::this_thread::yield();
  while (!lock.try_lock()) std::this_thread::yield();
}

}  // namespace

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : size(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    {
      const std::lock_guard lock(mutex_);
      is_closed_ = true;
    }
    wake_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  const int size;
  std::atomic_flag busy;

  void run(Index count, const std::function<void(Index)>& task) {
    const int helpers = static_cast<int>(std::min<Index>(size, count)) - 1;
    std::unique_lock lock(mutex_);
    while (std::ssize(workers_) < helpers) workers_.emplace_back([this] { serve(); });
    task_ = &task;
    count_ = count;
    next_ = 0;
    seats_ = helpers;
    wake_.notify_all();
    work(lock);
    seats_ = 0;
    const auto is_done = [&] { return working_ == 0; };
    linger(lock, is_done);
    done_.wait(lock, is_done);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void serve() {
    own_pool = this;  // It is busy, so a task's own calls stay on this thread.
    std::unique_lock lock(mutex_);
    const auto has_seat = [&] { return seats_ > 0; };
    while (true) {
      wake_.wait(lock, [&] { return has_seat() || is_closed_; });
      if (is_closed_) return;
      --seats_;
      work(lock);
      done_.notify_one();
      linger(lock, has_seat);
    }
  }

  void work(std::unique_lock<std::mutex>& lock) {
    ++working_;
    lock.unlock();
    try {
      for (Index i = next_++; i < count_; i = next_++) (*task_)(i);
      lock.lock();
    } catch (...) {
      next_ = count_;
      lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    --working_;
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  const std::function<void(Index)>* task_ = nullptr;
  Index count_ = 0;
  std::atomic<Index> next_ = 0;
  std::atomic<int> seats_ = 0;  // How many more workers may join the current job.
  std::atomic<int> working_ = 0;
  std::exception_ptr failure_;
  bool is_closed_ = false;
  std::vector<std::thread> workers_;
};

namespace {

ThreadPool& pool() {
  if (own_pool != nullptr) return *own_pool;
  static std::unique_ptr<ThreadPool> shared = [] {
    // A forked process has none of the workers, so it can neither use them nor wait for their end.
    pthread_atfork(nullptr, nullptr, [] {
      std::ignore = shared.release();
      shared = std::make_unique<ThreadPool>(available_cores());
    });
    return std::make_unique<ThreadPool>(available_cores());
  }();
  return *shared;
}

}  // namespace

int threads() { return pool().size; }

Threads::Threads(int count) : pool_(std::make_unique<ThreadPool>(count)), outer_(own_pool) {
  if (count < 1) throw Error("there must be at least 1 thread, not {}", count);
  own_pool = pool_.get();
}

Threads::~Threads() { own_pool = outer_; }

void parallel_for(Index count, const std::function<void(Index)>& task) {
  if (count <= 1 || threads() == 1 || pool().busy.test_and_set()) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  struct Release {
    ~Release() { pool().busy.clear(); }
  } const release;
  pool().run(count, task);
}

}  // namespace nn
