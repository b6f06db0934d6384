#include "nn/cpu/buffer.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "nn/cpu/machine.hpp"

namespace nn {
namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::size_t least_spare = 32 << 10;

// A training step frees the same large blocks that the next step needs, and fresh pages from the
// kernel cost as much as the arithmetic on them. So they are kept.
class SpareBlocks {
 public:
  // A forked process must not find the lock held by a thread that it does not have.
  SpareBlocks() {
    const auto unlock = [] { mutex_.unlock(); };
    pthread_atfork([] { mutex_.lock(); }, unlock, unlock);
  }

  void* take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(bytes);
    if (found == blocks_.end() || found->second.empty()) return nullptr;
    void* block = found->second.back();
    found->second.pop_back();
    total_ -= bytes;
    return block;
  }

  // When there are too many, the sizes have probably changed.
  void give(void* block, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (total_ + bytes > most_spare_bytes) free_all();
    if (bytes > most_spare_bytes) return free_block(block, bytes);
    blocks_[bytes].push_back(block);
    total_ += bytes;
  }

  void release() {
    const std::lock_guard lock(mutex_);
    free_all();
  }

 private:
  static void free_block(void* block, std::size_t bytes) {
    if (bytes < huge_page) return std::free(block);
    munmap(block, bytes);
  }

  void free_all() {
    for (const auto& [bytes, blocks] : std::exchange(blocks_, {})) {
      for (void* block : blocks) free_block(block, bytes);
    }
    total_ = 0;
  }

  static inline std::mutex mutex_;
  std::map<std::size_t, std::vector<void*>> blocks_;
  std::size_t total_ = 0;
};

SpareBlocks& spare_blocks() {
  static auto& instance = *new SpareBlocks;  // Never destroyed: static tensors may outlive it.
  return instance;
}

void* map_huge_pages(std::size_t bytes) {
  void* mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  char* block = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(block + bytes, huge_page - lead);
  prefer_huge_pages(block, bytes);
  return block;
}

}  // namespace

void ReleaseFloats::operator()(float* data) const {
  if (bytes >= least_spare) return spare_blocks().give(data, bytes);
  std::free(data);
}

void release_spare_floats() { spare_blocks().release(); }

Buffer allocate_floats(Index count, bool zeroed) {
  std::size_t bytes = std::max<Index>(count, 1) * sizeof(float);
  void* block = nullptr;
  if (bytes >= huge_page / 2) {
    bytes = divide_up(bytes, huge_page) * huge_page;
    block = spare_blocks().take(bytes);
    if (block == nullptr) return {static_cast<float*>(map_huge_pages(bytes)), {bytes}};  // Zeros.
  } else if (bytes >= least_spare) {
    const std::size_t step = std::bit_floor(bytes) / 4;  // So that there are few sizes.
    bytes = divide_up(bytes, step) * step;
    block = spare_blocks().take(bytes);
    if (block == nullptr) block = std::aligned_alloc(64, bytes);
  } else {
    // Rows should start on cache lines, but for tiny tensors the speed of malloc matters more.
    block = std::malloc(bytes);
  }
  if (block == nullptr) throw std::bad_alloc();
  Buffer buffer(static_cast<float*>(block), {bytes});
  if (zeroed) std::fill_n(buffer.get(), count, 0.0F);
  return buffer;
}

}  // namespace nn
