// pca.hpp and align.hpp. They share a file because both rest on one slow-to-compile eigensolver.
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "models/project/align.hpp"
#include "models/project/pca.hpp"
#include "models/query/neighbours.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using Matrix = Eigen::MatrixXd;
using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix as_matrix(std::span<const float> values, Index columns) {
  return Eigen::Map<const Rows>(values.data(), std::ssize(values) / columns, columns)
      .cast<double>();
}

std::vector<float> as_values(const Matrix& matrix) {
  std::vector<float> values(matrix.size());
  Eigen::Map<Rows>(values.data(), matrix.rows(), matrix.cols()) = matrix.cast<float>();
  return values;
}

Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

// The right singular vectors, as columns, the most important first.
Matrix singular_vectors(const Matrix& matrix) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(product(matrix.transpose(), matrix));
  return solver.eigenvectors().rowwise().reverse();
}

// The orthogonal matrix nearest to M = U·S·Vᵀ is U·Vᵀ. M·V is U·S, so its QR decomposition gives U
// up to signs, and completes it where S has zeros.
Matrix nearest_orthogonal(const Matrix& matrix) {
  const Matrix v = singular_vectors(matrix);
  const Eigen::HouseholderQR<Matrix> qr(product(matrix, v));
  Matrix u = qr.householderQ();
  for (Index i = 0; i < u.cols(); ++i) u.col(i) *= qr.matrixQR()(i, i) < 0 ? -1 : 1;
  return product(u, v.transpose());
}

}  // namespace

Pca fit_pca(std::span<const float> values, Index dimensions, Index components) {
  Pca pca{std::vector<float>(dimensions), std::vector<float>(components * dimensions),
          std::vector<double>(components)};
  if (values.empty()) return pca;
  Matrix centred = as_matrix(values, dimensions);
  const Eigen::RowVectorXd mean = centred.colwise().mean();
  centred.rowwise() -= mean;
  pca.mean = as_values(mean);

  // The work is cubic in the side that is decomposed, so it is the shorter one.
  const Index found = std::min({components, centred.rows(), dimensions});
  Matrix axes =
      centred.rows() < dimensions
          ? product(centred.transpose(), singular_vectors(centred.transpose()).leftCols(found))
          : Matrix(singular_vectors(centred).leftCols(found));
  const double total = centred.squaredNorm();
  for (Index i = 0; i < found; ++i) {
    Eigen::VectorXd axis = axes.col(i);
    const bool negligible = centred.rows() < dimensions && axis.squaredNorm() <= 1e-12 * total;
    Index largest = 0;
    axis.cwiseAbs().maxCoeff(&largest);
    axis /= std::copysign(axis.norm(), axis[largest]);
    const double share = product(centred, axis).squaredNorm() / total;
    if (negligible || !(share > 1e-12)) break;
    pca.explained[i] = share;
    std::ranges::copy(as_values(axis), pca.axes.begin() + i * dimensions);
  }
  return pca;
}

std::vector<float> Pca::project(std::span<const float> values) const {
  const Index dimensions = std::ssize(mean);
  Matrix centred = as_matrix(values, dimensions);
  centred.rowwise() -= as_matrix(mean, dimensions).row(0);
  return as_values(product(centred, as_matrix(axes, dimensions).transpose()));
}

std::vector<Match> shared_words(const WordVectors& source, const WordVectors& target) {
  std::vector<Match> matches;
  for (Index i = 0; i < source.size(); ++i) {
    if (const auto row = target.find(source.word(i))) matches.push_back({i, *row});
  }
  return matches;
}

Alignment align(const WordVectors& source, const WordVectors& target, std::vector<Match> matches) {
  const Index width = source.dimensions();
  if (width != target.dimensions()) {
    throw nn::Error("cannot align vectors of {} dimensions with vectors of {}", width,
                    target.dimensions());
  }
  if (width > most_aligned_dimensions) {
    throw nn::Error("cannot align vectors of {} dimensions: the limit is {}", width,
                    most_aligned_dimensions);
  }
  if (matches.empty()) {
    throw nn::Error("there are no words to align on: give a dictionary of words that both know");
  }

  constexpr Index batch = 4096;  // Keeps the copies small, and the sums in float short.
  Matrix agreement = Matrix::Zero(width, width);
  std::vector<float> part(width * width);
  for (Index first = 0; first < std::ssize(matches); first += batch) {
    std::vector<Index> from;
    std::vector<Index> to;
    for (Index i = first; i < std::min(first + batch, std::ssize(matches)); ++i) {
      from.push_back(matches[i].source);
      to.push_back(matches[i].target);
    }
    nn::multiply(
        nn::MatrixView{unit_rows(source, from).data(), std::ssize(from), width}.transposed(),
        {unit_rows(target, to).data(), std::ssize(to), width}, part.data());
    agreement += as_matrix(part, width);
  }

  std::vector<float> values(source.values().size());
  nn::multiply(source.matrix(), {as_values(nearest_orthogonal(agreement)).data(), width, width},
               values.data());
  const auto rotated = WordVectors::owning(source.vocabulary(), std::move(values), width);
  for (auto& match : matches) {
    match.similarity = cosine(rotated.row(match.source), target.row(match.target));
  }
  // A word without a direction, such as a padding row of zeros, has no meaning to move.
  std::erase_if(matches, [&](const Match& match) {
    return unit_scale(source.row(match.source)) * unit_scale(target.row(match.target)) == 0;
  });
  std::ranges::sort(matches, {}, [](auto& one) { return std::pair(one.similarity, one.source); });
  return {rotated, std::move(matches)};
}

}  // namespace models
