#include "nn/cpu/buffer.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <mutex>

namespace nn {
namespace {

constexpr std::size_t huge_page = 2 << 20;

// A training step frees the same large blocks that the next step needs, and fresh pages from the
// kernel cost as much as the arithmetic on them. So the last few are kept.
class SpareBlocks {
 public:
  // A forked process must not find the lock held by a thread that it does not have.
  SpareBlocks() {
    const auto unlock = [] { mutex_.unlock(); };
    pthread_atfork([] { mutex_.lock(); }, unlock, unlock);
  }

  void* take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(blocks_, bytes, &Block::second);
    if (found == blocks_.end()) return nullptr;
    void* block = found->first;
    blocks_.erase(found);
    total_ -= bytes;
    return block;
  }

  void give(void* block, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    blocks_.emplace_back(block, bytes);
    total_ += bytes;
    keep_only(most_spare_bytes);
  }

  void release() {
    const std::lock_guard lock(mutex_);
    keep_only(0);
  }

 private:
  using Block = std::pair<void*, std::size_t>;

  void keep_only(std::size_t bytes) {
    for (; total_ > bytes; blocks_.erase(blocks_.begin())) {
      munmap(blocks_.front().first, blocks_.front().second);
      total_ -= blocks_.front().second;
    }
  }

  static inline std::mutex mutex_;
  std::vector<Block> blocks_;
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
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

}  // namespace

void ReleaseFloats::operator()(float* data) const {
  if (bytes >= huge_page) return spare_blocks().give(data, bytes);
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
  } else {
    // Rows should start on cache lines, but for tiny tensors the speed of malloc matters more.
    block = bytes < 32768 ? std::malloc(bytes) : std::aligned_alloc(64, divide_up(bytes, 64) * 64);
    if (block == nullptr) throw std::bad_alloc();
  }
  Buffer buffer(static_cast<float*>(block), {bytes});
  if (zeroed) std::fill_n(buffer.get(), count, 0.0F);
  return buffer;
}

}  // namespace nn
