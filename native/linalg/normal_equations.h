#pragma once

#include <cstdint>

#include "core/job.h"
#include "linalg/matrix.h"

namespace gebv {

// Compressed sparse rows.
class SparseRows {
 public:
  size_t size() const { return starts_.size() - 1; }
  size_t start(size_t row) const { return starts_[row]; }

  void add(size_t column, double value) {
    columns_.push_back(column);
    values_.push_back(value);
  }
  void endRow() { starts_.push_back(columns_.size()); }

  template <class Visit>
  void forEach(size_t row, Visit visit) const {
    for (size_t at = starts_[row]; at < starts_[row + 1]; ++at)
      visit(static_cast<size_t>(columns_[at]), values_[at]);
  }

  SparseRows transposed(size_t columnCount) const;

 private:
  std::vector<size_t> starts_{0};
  std::vector<uint32_t> columns_;
  Vector values_;
};

// Makes some unknowns sums of the others: the equations become T'(C + B)T, and T is never formed. Vectors
// lie side by side, so that a column holds one unknown.
class Coupling {
 public:
  virtual ~Coupling() = default;

  // T, which fills in the derived unknowns; B; and T', which leaves 0 in them.
  virtual void derive(const Job& job, View<double> x) const = 0;
  virtual void addProduct(const Job& job, View<const double> x, View<double> product) const = 0;
  virtual void collect(const Job& job, View<double> product) const = 0;
  // Turns the diagonal of C into the preconditioner's, with 0 for the unknowns that precondition() serves.
  virtual void completeDiagonal(Vector& diagonal) const = 0;
  // `steps` starts at 0.
  virtual void precondition(const Job& job, View<const double> residual, View<double> steps) const = 0;
};

// C = M' diag(weights) M, plus a dense symmetric block among some of the unknowns. Mixed-model equations
// have this form, with a row of M for each record and each prior, and only the weights change in REML.
struct NormalEquations {
  SparseRows rows, columns;  // M and M'
  Vector weights;

  std::vector<int32_t> denseUnknowns;
  View<const double> dense;  // its upper half
  double denseWeight = 0;
  const Coupling* coupling = nullptr;  // for iteration only

  size_t size() const { return columns.size(); }

  // Calls visit(i, part) for the parts that sum to each entry of a column of the sparse product.
  template <class Visit>
  void forEachInColumn(size_t j, Visit visit) const {
    columns.forEach(j, [&](size_t row, double a) {
      rows.forEach(row, [&](size_t i, double b) { visit(i, weights[row] * a * b); });
    });
  }
};

struct IterativeSolution {
  Matrix<double> x;
  Vector residuals;  // by iteration, the largest ‖r‖ / ‖b‖ of the first few columns
  bool converged = true;
};

// Conjugate gradients with a diagonal preconditioner, until ‖r‖ < tolerance × ‖b‖. With a coupling, whose
// unknowns differ in scale, the norm is the preconditioner's.
// Large effects swell b and hide the others' errors. So where `squares` gives the weighted sum of squares of
// each column's records, ‖b‖² counts only by the share of it that the solution leaves.
// A single column may start from a guess.
IterativeSolution solveIteratively(const Job& job, const NormalEquations& equations, View<const double> right,
                                   double tolerance, const Vector& squares = {},
                                   View<const double> guess = {});

}  // namespace gebv
