#pragma once

#include <Eigen/SparseCore>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/host.h"
#include "model/parameters.h"
#include "model/units.h"
#include "summary/evidence.h"

namespace mmnl {

// Linear functions of the parameters: a row for each function, and a column for each cell. A smooth function
// stands here as its gradient, which is the delta method.
using Functions = Eigen::SparseMatrix<double, Eigen::RowMajor>;

// The joint error of some functions: own * e + shared * f, for independent standard normal vectors e and f.
struct JointError {
  Eigen::VectorXd own;
  Eigen::MatrixXd shared;

  [[nodiscard]] Eigen::VectorXd variances() const { return own.cwiseAbs2() + shared.rowwise().squaredNorm(); }
};

// Several accounts of one error, such as the Hessian's and the sandwich's. Each variance is their largest.
using JointErrors = std::vector<JointError>;

// The root of the largest of variances(account).
template <class Variances>
Eigen::VectorXd standard_errors(const JointErrors& accounts, const Variances& variances) {
  Eigen::VectorXd largest = std::invoke(variances, accounts.front());
  for (size_t other = 1; other < accounts.size(); ++other)
    largest = largest.cwiseMax(std::invoke(variances, accounts[other]));
  return largest.cwiseSqrt();
}

// How well a summary determines a model's parameters. Every standard error comes from here, and each kind of
// model has a subclass.
class Covariance {
 public:
  Covariance(const Model& model, Summary rows);
  Covariance(const Covariance&) = delete;
  Covariance& operator=(const Covariance&) = delete;
  virtual ~Covariance() = default;

  // A shift of all of an island's utilities, or of all the log shares, may have any moderate error.
  virtual JointErrors errors_of(const Functions& functions) = 0;

  // The inverse of `numbers`, with kUnseenItem for the panel's other items.
  [[nodiscard]] std::vector<Item> sources() const;
  // Of the model, or of another with its items.
  [[nodiscard]] Parameters parameters_of(const Model& model) const;

  Summary summary;            // its panel has the model's other items too, after its own
  std::vector<Item> numbers;  // in that panel, of each of the model's items
  Parameters parameters;      // the model as a fit of that panel holds it
  Evidence evidence;
  std::vector<Remark> remarks;  // errors_of may add to them
};

// Takes a summary that is resolved and standardised.
std::unique_ptr<Covariance> covariance_of(const Model& model, Summary summary);

// Writes down functions of a Covariance's parameters, one after another.
class FunctionList {
 public:
  explicit FunctionList(const Covariance& covariance) : covariance_(covariance), units_(covariance.summary) {}

  // These add to the current function.
  void add_cell(size_t cell, double factor) { terms_.emplace_back(count_, cell, factor); }
  void add_form(const LinearForm& form, size_t component, double factor);
  // Of one of the model's items, with the effects of its attributes, and up to a shift.
  void add_utility(Item item, size_t component, double factor);

  void end_function() { poll_at(count_++); }
  [[nodiscard]] Functions functions() const;
  [[nodiscard]] const UserUnits& units() const { return units_; }

 private:
  const Covariance& covariance_;
  UserUnits units_;
  size_t count_ = 0;
  std::vector<Eigen::Triplet<double>> terms_;
};

}  // namespace mmnl
