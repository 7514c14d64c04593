#include "scan/matrix_free_regions.h"

namespace gebv {

MatrixFreeRegions::MatrixFreeRegions(const Job& job, const Design& design, SnpPrior snps,
                                     std::vector<std::vector<int32_t>> groups, uint64_t seed)
    : SnpSolver(job, design, std::move(snps), 1, seed),
      job_(job.silent()),
      groups_(std::move(groups)),
      background_(SnpSolver::selfRelationships()) {
  for (const auto& group : groups_) {
    const Vector own = gebv::selfRelationships(job_, prior().markers.withSnps(group));
    std::ranges::transform(background_, own, background_.begin(), std::minus());
  }
}

Vector MatrixFreeRegions::multipliers() const {
  Vector multipliers(prior().markers.snps(), 1);
  for (size_t group = 0; group < groups_.size(); ++group) {
    for (const int32_t snp : groups_[group])
      multipliers[snp] = ratios()[SnpSolver::components() + group] / ratios()[0];
  }
  return multipliers;
}

void MatrixFreeRegions::factorise(const Job& job) {
  system_.setRatios(job.slice(0, 0.2), design(), ratios(), multipliers());
}

Matrix<double> MatrixFreeRegions::fittedParts(const Solution& solution, size_t column) const {
  Matrix<double> parts = SnpSolver::fittedParts(solution, column);
  for (size_t group = 0; group < groups_.size(); ++group) {
    Vector effects;
    for (const int32_t snp : groups_[group]) effects.push_back(solution.sources(snp, column));
    const Matrix<double> values =
        multiplyMarkers(job_, prior().markers.withSnps(groups_[group]), asColumn(effects));
    for (size_t record = 0; record < parts.rows; ++record)
      parts(record, 0) -= parts(record, SnpSolver::components() + group) =
          values(design().animals()[record], 0);
  }
  return parts;
}

// For records simulated from the model, tr(P V_k) is the mean of y'P V_k P y. Random signs alone would be too
// noisy for a small group.
Vector MatrixFreeRegions::traces(const Job& job) const {
  Markers trained = prior().markers.withAnimals(job_, recordedAnimals(design()));
  std::ranges::transform(trained.weights, multipliers(), trained.weights.begin(), std::multiplies());
  const Matrix<double> y = simulateRecords(job_, *this, trained, {prior().own}, probes_, seed_).y;
  Vector traces(components() + 1);
  solveInBatches(job, y, tolerances_.rough, [&](size_t, const Solution& solution) {
    for (size_t probe = 0; probe < solution.projected.columns; ++probe) {
      const Matrix<double> parts = fittedParts(solution, probe);
      for (size_t k = 0; k < traces.size(); ++k)
        traces[k] += dot(parts.column(k), solution.projected.column(probe));
    }
  });
  // With the residual's, they must add up to the degrees of freedom.
  const double scale = design().residualDegrees() / sum(traces);
  traces.pop_back();
  for (double& trace : traces) trace *= scale;
  return traces;
}

}  // namespace gebv
