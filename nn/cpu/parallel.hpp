// Threads, behind `parallel_for`.
#pragma once

#include <functional>
#include <memory>

#include "nn/base/index.hpp"
#include "nn/cpu/machine.hpp"

namespace nn {

class ThreadPool;

/// While one of these exists, `parallel_for` on the thread that made it has `count` threads of its
/// own. Without one, it shares a pool of `available_cores()` threads with the rest of the process.
class Threads {
 public:
  explicit Threads(int count);
  ~Threads();

 private:
  std::unique_ptr<ThreadPool> pool_;
  ThreadPool* outer_;
};

/// How many threads `parallel_for` uses here.
int threads();

/// Calls `task(i)` for each i below `count`, on all threads, and rethrows the first exception.
/// A single task, or a call from inside a task, runs on the calling thread.
void parallel_for(Index count, const std::function<void(Index)>& task);

/// Calls `task(first, last)` over `count` items of `floats_each` floats, in ranges large enough to
/// be worth a thread. The ranges ignore the thread count, so results do too.
template <class Task>
void parallel_ranges(Index count, Index floats_each, const Task& task) {
  constexpr Index floats_per_task = 1 << 16;
  if (count * floats_each <= floats_per_task) return task(Index{0}, count);
  const Index size = divide_up(floats_per_task, floats_each);
  parallel_for(divide_up(count, size),
               [&](Index i) { task(i * size, (i + 1) * size < count ? (i + 1) * size : count); });
}

}  // namespace nn
