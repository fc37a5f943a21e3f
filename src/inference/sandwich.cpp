#include "inference/sandwich.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "base/random.h"
#include "base/threads.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kMostDense = 800;  // a factorisation cannot be cancelled, and then takes 30 ms
constexpr Index kPassesPerSolve = 10;

// Adds as little to the diagonal as makes the matrix positive definite, and returns that part of it.
double factorise_with_ridge(const MatrixXd& matrix, Eigen::LLT<MatrixXd>& factor) {
  const VectorXd scales = matrix.diagonal().array().abs() + 1;
  for (double ridge = 1e-14;; ridge *= 100) {
    poll();
    factor.compute((matrix + matrix.transpose()) / 2 + MatrixXd((ridge * scales).asDiagonal()));
    if (factor.info() == Eigen::Success || ridge > kMostDense) return ridge;
  }
}

// Each person's probability of being in a sample where every cell has about `depth` people who inform it: a
// spectral sparsifier (Spielman and Srivastava 2011), with the diagonal's leverages. Nothing if it would save
// little.
std::vector<double> inclusions_for(const Information& information, double depth) {
  const Panel& panel = information.evidence().panel;
  // Ballots have no leverage, and shares need people more than they need rows.
  const double least = std::max(1.0, 2000 / depth) / std::reduce(panel.weights.begin(), panel.weights.end());
  std::vector<double> inclusions(panel.persons());
  double words = 0;
  for (size_t person = 0; person < inclusions.size(); ++person) {
    poll_at(person);
    inclusions[person] = std::min(
        1.0, depth * std::max<double>(information.leverages()[person], least * panel.weights[person]));
    words += inclusions[person] * static_cast<double>(panel.words_of(person).size());
  }
  return words < 0.5 * static_cast<double>(panel.words.size()) ? inclusions : std::vector<double>();
}

// Functions of which the others are combinations. Those with the least error come first, since a small error
// would be lost as the difference of large ones.
std::vector<Index> independent_rows(const Functions& functions, const VectorXd& variances) {
  MatrixXd covariance = functions * variances.asDiagonal() * functions.transpose();
  const VectorXd before = covariance.diagonal();
  std::vector<Index> rows(before.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](Index row) { return before[row]; });
  std::vector<Index> kept;
  for (const Index row : rows) {
    if (!(covariance(row, row) > 1e-12 * before[row])) continue;
    kept.push_back(row);
    covariance -= (covariance.col(row) * covariance.row(row) / covariance(row, row)).eval();
  }
  return kept;
}

}  // namespace

Sandwich::Sandwich(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior)
    : information_(std::make_unique<Information>(evidence, reading, std::move(parameters), std::move(prior))),
      corrections_(VectorXd::Ones(information_->size())) {
  thin_out(reading);
  if (!sample_) start_lanczos();
}

Index Sandwich::cheap_passes() const {
  return static_cast<Index>(100'000'000 /
                            (information_->evidence().pass_cost() * (2 + information_->layout().components)));
}

VectorXd Sandwich::whitened_times(const VectorXd& vector) {
  return information_->root_times(information_->hessian_times(information_->root_times(vector), precision_),
                                  true);
}

void Sandwich::use_floats() {
  if (cheap_passes() < kMostDense) precision_ = Precision::single;
}

void Sandwich::start_lanczos() {
  information_->prepare_products(!sample_);
  // Floats blur a direction as soft as attributes that nearly repeat each other, or as a weak prior allows.
  const Layout& layout = information_->layout();
  const double softness = information_->softness();
  precision_ = Precision::full;
  if (layout.features + layout.traits == 0 && softness > 0.002) use_floats();
  // A direction that a run leaves unresolved must be too stiff to matter, or too faint to exist: each holds
  // about 1 / size of a random vector. A sample's first run decides whether it serves, so it looks harder.
  const Index size = information_->size();
  const double faint = 0.001 / static_cast<double>(size);
  lanczos_.emplace([this](const VectorXd& vector) { return whitened_times(vector); }, size,
                   sample_ ? faint / 1000 : std::clamp(0.05 * softness, faint, 0.001));
  draws_.clear();
}

// A direction with a small eigenvalue rests on that part of its cells' people, as the gap between two leagues
// rests on the few games between them. So a sample grows until its softest direction has enough.
void Sandwich::thin_out(const Reading& reading) {
  constexpr double kFewestInformants = 40;
  std::unique_ptr<Information> whole = std::move(information_);
  const Evidence& evidence = whole->evidence();
  // A small model can afford more.
  for (double depth = 200 + 100'000 / static_cast<double>(whole->size());;
       depth = 2 * kFewestInformants / lanczos_->least()) {
    const std::vector<double> inclusions = inclusions_for(*whole, depth);
    if (inclusions.empty()) break;
    information_.reset();
    sample_ = std::make_unique<Sample>();
    std::vector<double> weights(inclusions.size());
    double due = 0.5;
    for (size_t person = 0; person < weights.size(); ++person) {
      poll_at(person);
      if ((due -= inclusions[person]) >= 0) continue;
      due += 1;
      weights[person] = evidence.panel.weights[person] / inclusions[person];
      if (person < evidence.panel.named) sample_->inclusions.push_back(inclusions[person]);
    }
    sample_->panel = reweighted(evidence.panel, weights);
    sample_->evidence.emplace(sample_->panel, count_rows(sample_->panel), evidence.islands);
    information_ = std::make_unique<Information>(*sample_->evidence, reading, whole->parameters(),
                                                 whole->prior(), sample_->inclusions);
    start_lanczos();
    add_draw();
    if (!lanczos_->is_definite()) break;
    if (depth * lanczos_->least() < kFewestInformants) continue;
    corrections_ =
        whole->clustered_variances().cwiseQuotient(information_->clustered_variances()).cwiseSqrt();
    return;
  }
  information_ = std::move(whole);
  sample_.reset();
}

void Sandwich::add_draw() {
  report_progress(concat("standard errors, draw ", draws_.size() + 1));
  Random random = random_stream(0, draws_.size());
  // Random signs would often miss a direction altogether, such as the difference of two shares.
  std::uniform_real_distribution<double> uniform(-std::numbers::sqrt3, std::numbers::sqrt3);
  draws_.push_back(lanczos_->powers(
      VectorXd::NullaryExpr(information_->size(), [&] { return uniform(random); }), {-0.5, 0.5}));
  lanczos_->trust_last_run();
  if (lanczos_->least() > 0.05 && lanczos_->modes().cols() == 0) use_floats();
}

JointErrors Sandwich::errors_of(const Functions& functions) {
  poll();
  const Index passes = kPassesPerSolve * functions.rows();
  const bool are_few =
      functions.rows() <= Index{kMaxComponents} || passes <= std::min(cheap_passes(), kMostDense);
  const Index allowed = std::max(cheap_passes(), are_few ? passes : 4 * kPassesPerSolve);
  const Functions corrected = functions * corrections_.asDiagonal();
  if (whole_ || information_->size() <= std::min(allowed, kMostDense)) return exact(corrected);
  return are_few ? solved(corrected) : sampled(corrected);
}

// Among rare items a few people can always change sides, which says nothing against the fit as a whole.
bool Sandwich::is_at_saddle() const {
  return (is_indefinite_ && whole_) ||
         ((is_indefinite_ || !lanczos_->is_definite()) && !information_->is_settled());
}

Sandwich::Factors Sandwich::factorise(const MatrixXd& hessian, const MatrixXd& prior, const MatrixXd& scatter,
                                      Precision precision) {
  // Of a product with the Hessian, at worst.
  const double rounding_error = precision == Precision::full ? 1e-5 : 0.1;
  Factors factors;
  is_indefinite_ |= factorise_with_ridge(hessian, factors.hessian) > rounding_error;
  factorise_with_ridge(prior + information_->dispersion() * (hessian - prior), factors.scatters[0]);
  factorise_with_ridge(prior + scatter, factors.scatters[1]);
  return factors;
}

JointErrors Sandwich::Factors::errors_of(const MatrixXd& functions) const {
  JointErrors errors(2, {VectorXd::Zero(functions.rows()), functions});
  if (functions.cols() == 0) return errors;
  parallel_slices(functions.rows(), 32, [&](size_t first, size_t last) {
    poll();
    const auto rows = Eigen::seq(first, last - 1);
    const MatrixXd solved = hessian.solve(functions(rows, Eigen::all).transpose());
    for (size_t account = 0; account < errors.size(); ++account)
      errors[account].shared(rows, Eigen::all) = solved.transpose() * scatters.at(account).matrixL();
  });
  return errors;
}

JointErrors Sandwich::exact(const Functions& functions) {
  const Index size = information_->size();
  require_memory(static_cast<double>((8 * size + 3 * functions.rows()) * size * sizeof(double)),
                 "finding standard errors");
  if (!whole_) {
    MatrixXd hessian(size, size);
    MatrixXd prior(size, size);
    for (Index cell = 0; cell < size; ++cell) {
      poll();
      hessian.col(cell) = information_->hessian_times(VectorXd::Unit(size, cell), Precision::full);
      prior.col(cell) = information_->prior_times(VectorXd::Unit(size, cell));
    }
    whole_ = factorise(hessian, prior, information_->scatter(), Precision::full);
  }
  return whole_->errors_of(functions);
}

// The exact method within the span of the solutions, where their errors count only as squares (Galerkin).
JointErrors Sandwich::solved(const Functions& functions) {
  require_memory(static_cast<double>(6 * functions.rows() * functions.cols() * sizeof(double)),
                 "finding standard errors");
  // An orthonormal basis, since solutions that lie close together would magnify the products' rounding.
  MatrixXd span(functions.cols(), functions.rows());
  MatrixXd images(span.rows(), span.cols());
  Index count = 0;
  for (const Index row : independent_rows(functions, information_->own_variances())) {
    auto [solution, image] = lanczos_->solve(information_->root_times(functions.row(row).transpose(), true));
    const double length = solution.norm();
    for (Index earlier = 0; earlier < count; ++earlier) {
      poll();
      const double overlap = solution.dot(span.col(earlier));
      solution -= overlap * span.col(earlier);
      image -= overlap * images.col(earlier);
    }
    const double left = solution.norm();
    if (!(left > 1e-6 * length)) continue;
    span.col(count) = solution / left;
    images.col(count) = left > 0.1 * length ? image / left : whitened_times(span.col(count));
    ++count;
  }
  span.conservativeResize(Eigen::NoChange, count);
  MatrixXd hessian(count, count);
  MatrixXd prior(count, count);
  for (Index column = 0; column < count; ++column) {
    poll();
    hessian.col(column) = span.transpose() * images.col(column);
  }
  for (auto column : span.colwise()) column = information_->root_times(column);
  for (Index column = 0; column < count; ++column) {
    poll();
    prior.col(column) = span.transpose() * information_->prior_times(span.col(column));
  }
  return factorise(hessian, prior, information_->scatter_within(span, precision_), precision_)
      .errors_of(functions * span);
}

// With x from N(0, H^-1), the part R R' H x of a utility is uncorrelated with the rest, and its variance is
// known. So draws need measure only the rest, which it inherits from the items that it was compared with
// (Siden et al. 2018). Along the soft modes, that is known too.
JointErrors Sandwich::sampled(const Functions& functions) {
  constexpr double kNoise = 0.07;  // of a standard error, relative
  const Index fewest_draws = std::clamp<Index>(cheap_passes() / (5 * kPassesPerSolve), 2, 100);
  const Index most_draws = std::max<Index>(fewest_draws, 32);
  // Only the utilities' diagonals are exact.
  VectorXd is_utility = VectorXd::Zero(information_->size());
  std::ranges::fill(information_->layout().part(is_utility, Block::utilities), 1);
  const Functions squares = functions.cwiseAbs2();
  poll();
  const VectorXd own = squares * information_->own_variances().cwiseProduct(is_utility);
  const auto rest_of = [&](const VectorXd& draw, const VectorXd& force) -> VectorXd {
    return functions * information_->inherited(draw, force);
  };

  JointError error{own.cwiseSqrt(), {}};
  for (Index count = fewest_draws;; ++count) {
    while (std::ssize(draws_) < count) add_draw();
    const Index modes = lanczos_->modes().cols();
    require_memory(static_cast<double>(2 * functions.rows() * (count + modes) * sizeof(double)),
                   "finding standard errors");
    error.shared.resize(functions.rows(), count + modes);
    for (Index draw = 0; draw < count; ++draw) {
      error.shared.col(draw) = rest_of(lanczos_->outside_modes(draws_[draw].col(0)),
                                       lanczos_->outside_modes(draws_[draw].col(1))) /
                               std::sqrt(count);
    }
    for (Index mode = 0; mode < modes; ++mode) {
      const double root = std::sqrt(lanczos_->eigenvalues()[mode]);
      error.shared.col(count + mode) =
          rest_of(lanczos_->modes().col(mode) / root, lanczos_->modes().col(mode) * root);
    }
    poll();
    const VectorXd drawn =
        error.shared.leftCols(count).rowwise().squaredNorm().cwiseQuotient(error.variances());
    if (count >= most_draws || drawn.cwiseAbs2().mean() < 2 * kNoise * kNoise * static_cast<double>(count))
      break;
  }
  poll();
  const Eigen::ArrayXd widening = (squares * information_->clustered_variances()).array() /
                                  (squares * information_->own_variances()).array().max(1e-300);
  error.own.array() *= widening.sqrt();
  // These come from many items, and must cancel between neighbours.
  error.shared *= std::sqrt(widening.mean());
  JointErrors errors;
  errors.push_back(std::move(error));
  return errors;
}

}  // namespace mmnl
