#include "nn/core/tensor.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <ostream>

#include "nn/base/error.hpp"
#include "nn/cpu/buffer.hpp"
#include "nn/cpu/product.hpp"

namespace nn {

// Dense values are made on first use, from whichever of the other members is set, or as zeros.
struct Tensor::Storage {
  std::optional<Entries> entries;
  std::optional<SparseRows> rows;
  std::optional<Slab> slab;
  std::optional<Factors> factors;
  std::function<void(std::span<float>)> fill;
  Buffer dense;
  std::shared_ptr<const float> borrowed;  // In place of `dense`.
  std::atomic<bool> is_made = false;
  std::mutex making;

  void make(const Shape& shape, Index size, Index columns) {
    const std::lock_guard lock(making);
    if (is_made) return;
    dense = allocate_floats(size, !fill && !factors);
    if (fill) fill({dense.get(), static_cast<std::size_t>(size)});
    fill = nullptr;
    for (Index r = 0; entries && r + 1 < std::ssize(entries->starts); ++r) {
      for (Index i = entries->starts[r]; i < entries->starts[r + 1]; ++i) {
        dense[r * columns + entries->columns[i]] += entries->weights[i];
      }
    }
    for (Index i = 0; rows && i < std::ssize(rows->ids); ++i) {
      std::ranges::copy(rows->values.row(i), &dense[rows->ids[i] * columns]);
    }
    if (slab) slab->add_to(shape, dense.get());
    if (factors) {
      const auto& [left, right] = *factors;
      multiply(MatrixView{left.values().data(), left.rows(), left.columns()}.transposed(),
               {right.values().data(), right.rows(), right.columns()}, dense.get());
      factors.reset();
    }
    is_made = true;
  }
};

std::string to_string(const Shape& shape) {
  std::vector<std::string> extents;
  for (const Index extent : shape) {
    extents.push_back(
        extent == any_length || (extent == 0 && extents.empty()) ? "None" : std::to_string(extent));
  }
  return fmt::format("({})", join(extents));
}

bool starts_with(const Shape& shape, const Shape& leading) {
  return leading.size() <= shape.size() &&
         std::equal(leading.begin(), leading.end(), shape.begin());
}

Tensor::Tensor(Shape shape) : shape_(std::move(shape)), storage_(std::make_shared<Storage>()) {
  double size = 1;
  for (const Index extent : shape_) {
    size *= static_cast<double>(std::max<Index>(extent, 1));
    if (extent < 0 || size > 0x1p56) throw Error("no tensor has the shape {}", to_string(shape_));
  }
}

Tensor::Tensor(Shape shape, std::span<const float> values) : Tensor(std::move(shape)) {
  if (std::ssize(values) != size()) {
    throw Error("the shape {} needs {} values, not {}", to_string(shape_), size(), values.size());
  }
  *this = uninitialized(shape_);
  std::ranges::copy(values, storage_->dense.get());
}

Tensor::Tensor(Shape shape, std::initializer_list<float> values)
    : Tensor(std::move(shape), std::span(values.begin(), values.size())) {}

Tensor::Tensor(Shape shape, Entries entries) : Tensor(std::move(shape)) {
  if (std::ssize(entries.starts) != rows() + 1) {
    throw Error("{} sparse rows do not fit the shape {}", entries.starts.size() - 1,
                to_string(shape_));
  }
  for (const Id column : entries.columns) {
    if (column < 0 || column >= columns())
      throw Error("id {} is outside 0 to {}", column, columns() - 1);
  }
  storage_->entries = std::move(entries);
}

Tensor::Tensor(Shape shape, SparseRows rows) : Tensor(std::move(shape)) {
  storage_->rows = std::move(rows);
}

Tensor::Tensor(Shape shape, Slab slab) : Tensor(std::move(shape)) {
  storage_->slab = std::move(slab);
}

Tensor::Tensor(Shape shape, Factors factors) : Tensor(std::move(shape)) {
  storage_->factors = std::move(factors);
}

const Factors* Tensor::factors() const {
  return storage_ && storage_->factors ? &*storage_->factors : nullptr;
}

Tensor Tensor::zeros(Shape shape) { return Tensor(std::move(shape)); }

Tensor Tensor::full(Shape shape, float value) {
  Tensor result = uninitialized(std::move(shape));
  std::ranges::fill(result.edit(), value);
  return result;
}

Tensor Tensor::uninitialized(Shape shape) {
  Tensor result(std::move(shape));
  result.storage_->dense = allocate_floats(result.size(), false);
  result.storage_->is_made.store(true, std::memory_order_relaxed);
  return result;
}

Tensor Tensor::matrix(const std::vector<std::vector<float>>& rows) {
  Tensor result = uninitialized({std::ssize(rows), rows.empty() ? 0 : std::ssize(rows[0])});
  auto next = result.edit().begin();
  for (const auto& row : rows) {
    if (row.size() != rows[0].size()) {
      throw Error("a matrix cannot have rows of {} and of {} values", rows[0].size(), row.size());
    }
    next = std::ranges::copy(row, next).out;
  }
  return result;
}

Tensor Tensor::deferred(Shape shape, std::function<void(std::span<float>)> fill) {
  Tensor result(std::move(shape));
  result.storage_->fill = std::move(fill);
  return result;
}

Tensor Tensor::view(Shape shape, std::span<const float> values, std::shared_ptr<const void> owner) {
  Tensor result(std::move(shape));
  if (std::ssize(values) != result.size())
    throw Error("{} values do not fit the shape {}", values.size(), to_string(result.shape_));
  result.storage_->borrowed = {std::move(owner), values.data()};
  return result;
}

Tensor Tensor::row_range(Index first, Index count) const {
  return view({count, columns()}, values().subspan(first * columns(), count * columns()), storage_);
}

Index Tensor::rows() const {
  Index count = storage_ ? 1 : 0;
  for (int axis = 0; axis + 1 < rank(); ++axis) count *= shape_[axis];
  return count;
}

std::span<const float> Tensor::values() const& {
  if (!storage_) return {};
  if (storage_->borrowed) return {storage_->borrowed.get(), static_cast<std::size_t>(size())};
  if (!storage_->is_made) storage_->make(shape_, size(), columns());
  return {storage_->dense.get(), static_cast<std::size_t>(size())};
}

float Tensor::item() const {
  if (size() != 1) throw Error("expected a single value, got the shape {}", to_string(shape_));
  return values()[0];
}

std::span<float> Tensor::edit() & {
  if (storage_.use_count() > 1 || entries() || sparse_rows() || (storage_ && storage_->borrowed))
    *this = Tensor(shape_, values());
  const auto held = values();
  if (slab()) storage_->slab.reset();
  return {const_cast<float*>(held.data()), held.size()};
}

Tensor Tensor::reshaped(Shape shape) const {
  // Empty axes are left out, so that -1 can be worked out while the batch is None.
  const auto filled = [](const Shape& extents) {
    Index product = 1;
    for (const Index extent : extents) product *= std::max<Index>(extent, 1);
    return product;
  };
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    const bool takes_batch = size() == 0 && std::ranges::count(shape, 0) == 0;
    *free = takes_batch ? 0 : filled(shape_) / filled(shape);
  }
  Tensor result = *this;
  result.shape_ = std::move(shape);
  if (result.size() != size() ||
      std::ranges::count_if(result.shape_, [](Index n) { return n < 0; })) {
    throw Error("cannot reshape {} to {}", to_string(shape_), to_string(result.shape_));
  }
  if (!slab() && (result.columns() == columns() || (!entries() && !sparse_rows()))) return result;
  return {result.shape_, values()};
}

const Entries* Tensor::entries() const {
  return storage_ && storage_->entries ? &*storage_->entries : nullptr;
}

const SparseRows* Tensor::sparse_rows() const {
  return storage_ && storage_->rows ? &*storage_->rows : nullptr;
}

const Slab* Tensor::slab() const { return storage_ && storage_->slab ? &*storage_->slab : nullptr; }

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << fmt::format("{:g}", tensor);
}

}  // namespace nn

fmt::appender fmt::formatter<nn::Tensor>::format(const nn::Tensor& tensor,
                                                 fmt::format_context& context) const {
  const nn::Tensor matrix = tensor ? tensor.reshaped({tensor.rows(), tensor.columns()}) : tensor;
  for (nn::Index r = 0; r < tensor.rows(); ++r) {
    const nn::Tensor row = take(matrix, std::array{r});  // So that one-hots stay sparse.
    fmt::format_to(context.out(), "{}[", r == 0 ? "" : "\n");
    for (const float& value : row.values()) {
      if (&value != row.values().data()) fmt::format_to(context.out(), " ");
      fmt::formatter<float>::format(value, context);
    }
    fmt::format_to(context.out(), "]");
  }
  return context.out();
}
