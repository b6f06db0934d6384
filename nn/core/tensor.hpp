// An array of floats of any rank.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nn/base/entries.hpp"
#include "nn/base/lifetimes.hpp"

namespace nn {

using Shape = std::vector<Index>;

/// The extent of an input's axis that may have any length: `Input({any_length, 8})`.
constexpr Index any_length = -1;

/// "(3, 4)". A first extent of 0 is the batch of a graph being built. It shows as None, and so
/// does `any_length`.
std::string to_string(const Shape& shape);

/// Whether the first axes of `shape` are `leading`, as a sequence's are those of its mask.
bool starts_with(const Shape& shape, const Shape& leading);

struct SparseRows;
struct Slab;
struct Factors;

/// Floats in row-major order. A tensor is a value: copies share memory until one is edited. However
/// it is stored, `values()` gives the same numbers; ops look at the storage only to save work.
class Tensor {
 public:
  /// No tensor at all, which converts to false.
  Tensor() = default;
  Tensor(Shape shape, std::span<const float> values);
  Tensor(Shape shape, std::initializer_list<float> values);
  Tensor(Shape shape, Entries entries);
  Tensor(Shape shape, SparseRows rows);
  Tensor(Shape shape, Slab slab);
  Tensor(Shape shape, Factors factors);

  static Tensor zeros(Shape shape);
  static Tensor full(Shape shape, float value);
  static Tensor uninitialized(Shape shape);
  static Tensor matrix(const std::vector<std::vector<float>>& rows);

  /// A tensor whose values `fill` writes if and when they are first read.
  static Tensor deferred(Shape shape, std::function<void(std::span<float>)> fill);

  /// Shows values that `owner` keeps alive, and copies them only to edit them.
  static Tensor view(Shape shape, std::span<const float> values, std::shared_ptr<const void> owner);

  explicit operator bool() const { return storage_ != nullptr; }
  const Shape& shape() const& { return shape_; }
  Shape shape() const&& { return shape_; }
  int rank() const { return static_cast<int>(shape_.size()); }
  Index size() const { return rows() * columns(); }

  /// The tensor seen as a matrix: the last axis gives the columns, and all others the rows.
  Index rows() const;
  Index columns() const { return shape_.empty() ? 1 : shape_.back(); }

  std::span<const float> values() const&;
  std::span<const float> row(Index r) const& { return values().subspan(r * columns(), columns()); }
  Kept<std::span<const float>> values() const&& { return {values(), storage_}; }
  Kept<std::span<const float>> row(Index r) const&& { return {row(r), storage_}; }

  /// A view of some rows.
  Tensor row_range(Index first, Index count) const;

  /// The only value of a tensor that has one.
  float item() const;

  /// The values, for writing. The span is good until this tensor is next copied.
  std::span<float> edit() &;

  /// The same values under another shape. One extent may be -1, for whatever fits.
  Tensor reshaped(Shape shape) const;

  bool shares_memory_with(const Tensor& other) const { return storage_ == other.storage_; }

  /// The sparse storage, or null if the tensor has another kind.
  const Entries* entries() const;
  const SparseRows* sparse_rows() const;
  const Slab* slab() const;
  const Factors* factors() const;

 private:
  struct Storage;
  explicit Tensor(Shape shape);

  Shape shape_;
  std::shared_ptr<Storage> storage_;
};

/// Sparse storage for the gradient of a table: all rows are zero but `ids`, which ascend.
struct SparseRows {
  std::vector<Id> ids;
  Tensor values;
};

/// Sparse storage for the gradient of a slice: all is zero but `values`, from `first` along `axis`.
struct Slab {
  int axis;
  Index first;
  Tensor values;

  /// Adds the values to those of a tensor of this shape.
  void add_to(const Shape& shape, float* total) const;
};

/// Storage for the gradient of a kernel, leftᵀ · right, which has not been multiplied out yet.
struct Factors {
  Tensor left;
  Tensor right;
};

using Tensors = OneOrMany<Tensor>;

/// A row of zeros with a single 1 for each id, stored as the id. An id of -1 gives all zeros.
Tensor one_hot(const std::vector<Id>& ids, Index depth);

/// The same for a tensor of ids, to which it adds an axis.
Tensor one_hot_of(const Tensor& ids, Index depth);

/// Ids as a tensor, for Embedding and `gather`. Floats hold ids up to 16,777,216.
Tensor ids(const std::vector<Id>& values, Shape shape = {-1});

/// Lists of ids of any lengths as one matrix, with -1 after the end of each. By default it is as
/// wide as the longest.
Tensor ragged_ids(const std::vector<std::vector<Id>>& lists, Index width = any_length);

/// The items at these positions of the first axis. One-hots stay sparse.
Tensor take(const Tensor& tensor, std::span<const Index> positions);

/// The column of each row's largest value, and the lowest such column in a tie.
std::vector<Id> argmax(const Tensor& tensor);

/// Adds `share` to `total`, which has the same shape or is no tensor yet.
void accumulate(Tensor& total, const Tensor& share);

/// The same for many shares. A recurrent kernel has one for each step, and one large product of
/// their factors is far faster than many small ones.
class Total {
 public:
  void add(const Tensor& share);
  Tensor value() &&;

 private:
  Tensor sum_;
  std::vector<Tensor> products_;
};

std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace nn

/// `fmt::print("{:.2f}", tensor)` gives a line for each row, with the values in that format.
template <>
struct fmt::formatter<nn::Tensor> : fmt::formatter<float> {
  fmt::appender format(const nn::Tensor& tensor, fmt::format_context& context) const;
};
