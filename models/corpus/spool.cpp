#include "models/corpus/spool.hpp"

#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr nn::Index id_bytes = sizeof(nn::Id);

}  // namespace

void Spool::flush() {
  write(size_, unwritten_);
  size_ += std::ssize(unwritten_);
  unwritten_.clear();
}

void Spool::read(nn::Index first, std::span<nn::Id> out) const {
  if (first < 0 || first + std::ssize(out) > size_) {
    throw nn::Error("cannot read {} ids from position {} of {}", out.size(), first, size_);
  }
  if (!file_) {
    std::copy_n(in_memory_.begin() + first, out.size(), out.begin());
    return;
  }
  file_->read(first * id_bytes, {reinterpret_cast<char*>(out.data()), out.size_bytes()});
}

void Spool::write(nn::Index first, std::span<const nn::Id> ids) {
  if (const nn::Index end = first + std::ssize(ids); !file_ && end < block) {
    in_memory_.resize(std::max(end, std::ssize(in_memory_)));
    std::ranges::copy(ids, in_memory_.begin() + first);
    return;
  }
  if (!file_)
    file_.emplace("the corpus's tokens, at 4 bytes each,")
        .write(0, nn::bytes_of(std::span(in_memory_)));
  file_->write(first * id_bytes, nn::bytes_of(ids));
}

Spool Spool::copy() const {
  Spool other;
  for_each([&](std::vector<nn::Id>& ids) {
    other.unwritten_.swap(ids);
    other.flush();
  });
  return other;
}

void Spool::for_each(const std::function<void(std::vector<nn::Id>&)>& visit) const {
  std::vector<nn::Id> ids;
  for (nn::Index first = 0; first < size_; first += block) {
    ids.resize(std::min(block, size_ - first));
    read(first, ids);
    visit(ids);
  }
}

void Spool::rewrite(const std::function<void(std::vector<nn::Id>&)>& edit) {
  nn::Index written = 0;
  for_each([&](std::vector<nn::Id>& ids) {
    edit(ids);
    write(written, ids);
    written += std::ssize(ids);
  });
  size_ = written;
  if (file_) file_->truncate(size_ * id_bytes);
}

}  // namespace models
