// The library's arithmetic on a matrix that Python owns, and may change between two calls.
#include <numeric>

#include "apps/python/bindings.hpp"
#include "nn/cpu/parallel.hpp"

namespace python {
namespace {

using models::WordVectors;
using Weights = std::vector<float>;

class Rows {
 public:
  explicit Rows(const Given<2>& values)
      : values_(values),
        matrix_({}, {values.data(), values.size()}, static_cast<Index>(values.shape(1))) {}

  Array mean(const nb::list& terms, const Weights& weights, bool as_units, bool to_unit) const {
    auto [vectors, rows] = read(terms);
    std::vector<float> values = weighted_mean(vectors, rows, checked(weights, rows), as_units);
    return own(to_unit ? unit(std::move(values)) : std::move(values));
  }

  // One term, read-only.
  auto vector(const nb::object& term, bool to_unit) const {
    const auto [vectors, rows] = read(std::array{term});
    const auto row = vectors.row(rows[0]);
    const std::vector<float> values(row.begin(), row.end());
    return nb::ndarray<nb::numpy, const float>(own(to_unit ? unit(values) : values));
  }

  // Between the plain means of two lists.
  float similarity(const nb::list& terms, Index first_count) const {
    const auto [vectors, rows] = read(terms);
    return models::similarity(vectors, std::span(rows).first(first_count),
                              std::span(rows).subspan(first_count));
  }

  // Nearest to the weighted mean; or by 3CosMul, where only the weights' signs count.
  nb::list nearest(const nb::list& terms, const Weights& weights, Index count, Index first,
                   Index last, bool multiplies, const nb::list& keys) const {
    auto [vectors, rows] = read(terms);
    checked(weights, rows);
    models::Query query;
    for (std::size_t i = 0; i < rows.size() && multiplies; ++i)
      query.push_back({rows[i], weights.at(i) < 0});
    if (!multiplies)
      query.push_back({vectors.add_query_row("", weighted_mean(vectors, rows, weights, true))});
    if (first >= std::min(last, vectors.size())) return {};
    const std::vector<Index> among = first > 0 ? rows_from(first, last) : std::vector<Index>();
    using enum models::Combination;
    std::vector<std::vector<models::Neighbour>> found;
    {
      const Unlock unlock;
      found = nearest_to_each(
          vectors, {&query, 1}, count + std::ssize(rows),
          {.combination = multiplies ? multiply : add, .limit = last, .among = among});
    }
    nb::list ranking;
    for (const auto [row, score] : found[0]) {
      if (std::ranges::count(rows, row) == 0 && count-- > 0)
        ranking.append(nb::make_tuple(keys[row], score));
    }
    return ranking;
  }

  // Of the first `limit` rows with a vector.
  Array cosines(const Given<1>& vector, Index limit) const {
    const Index width = matrix_.dimensions();
    if (static_cast<Index>(vector.size()) != width)
      throw nn::Error("a vector needs {} values, not {}", width, vector.size());
    const std::vector<float> direction = unit({vector.data(), vector.data() + width});
    std::vector<float> all(std::clamp<Index>(limit, 0, matrix_.size()));
    nn::parallel_ranges(
        std::ssize(all), std::max<Index>(width / 8, 1), [&](Index first, Index last) {
          models::cosines(matrix_.values().subspan(first * width, (last - first) * width),
                          direction, all.data() + first);
        });
    return own(std::move(all));
  }

  // For each term, its cosine to the mean direction of them all.
  std::vector<float> fits(const nb::list& terms) const {
    const auto [vectors, rows] = read(terms);
    const auto ranked = rank_by_fit(vectors, rows);
    std::vector<float> scores;
    for (const Index row : rows)
      scores.push_back(std::ranges::find(ranked, row, &models::Neighbour::row)->similarity);
    return scores;
  }

  Array units() const {
    const Index width = matrix_.dimensions();
    const auto all =
        std::make_shared<nn::Tensor>(nn::Tensor::uninitialized({matrix_.size(), width}));
    float* const to = all->edit().data();
    nn::parallel_ranges(matrix_.size(), width, [&](Index first, Index last) {
      for (Index row = first; row < last; ++row)
        models::to_unit(matrix_.row(row), to + row * width);
    });
    return array_of(to, all->shape(), all);
  }

 private:
  // A term is the number of a row, or a vector, which gets a query row.
  template <typename Terms>
  std::pair<WordVectors, std::vector<Index>> read(const Terms& terms) const {
    WordVectors vectors = matrix_;
    std::vector<Index> rows;
    rows.reserve(terms.size());
    for (const nb::handle term : terms) {
      if (Index row = 0; nb::try_cast(term, row, false)) {
        if (row < 0 || row >= vectors.size())
          throw nn::Error("a key has the row {}, but there are {} vectors", row, vectors.size());
        rows.push_back(row);
        continue;
      }
      const auto vector = nb::cast<Given<1>>(term);
      rows.push_back(vectors.add_query_row("", {vector.data(), vector.data() + vector.size()}));
    }
    return {std::move(vectors), std::move(rows)};
  }

  std::vector<Index> rows_from(Index first, Index last) const {
    std::vector<Index> rows(std::min(last, matrix_.size()) - first);
    std::iota(rows.begin(), rows.end(), first);
    return rows;
  }

  static const Weights& checked(const Weights& weights, const std::vector<Index>& rows) {
    if (weights.empty() || weights.size() == rows.size()) return weights;
    throw nn::Error("there are {} weights for {} keys", weights.size(), rows.size());
  }

  static std::vector<float> unit(std::vector<float> values) {
    models::to_unit(values, values.data());
    return values;
  }

  static Array own(std::vector<float> values) {
    const auto kept = std::make_shared<const std::vector<float>>(std::move(values));
    return array_of(kept->data(), {std::ssize(*kept)}, kept);
  }

  Given<2> values_;
  WordVectors matrix_;
};

}  // namespace

void bind_rows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def(nb::init<const Given<2>&>())
      .def("mean", &Rows::mean)
      .def("vector", &Rows::vector)
      .def("similarity", &Rows::similarity)
      .def("nearest", &Rows::nearest)
      .def("cosines", &Rows::cosines)
      .def("fits", &Rows::fits)
      .def("units", &Rows::units);
}

}  // namespace python
