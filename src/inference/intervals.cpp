#include "inference/intervals.h"

#include <algorithm>
#include <cmath>

#include "base/host.h"
#include "base/threads.h"
#include "inference/covariance.h"
#include "inference/normal.h"
#include "inference/ranks.h"
#include "inference/shares.h"
#include "model/scores.h"
#include "summary/counts.h"

namespace mmnl {
namespace {

using Eigen::VectorXd;

// Laid out as the model's utilities are.
Functions utility_functions(const Model& model, const Covariance& covariance) {
  FunctionList list(covariance);
  const LinearForm reference = list.units().counts_from_null() ? list.units().reference() : LinearForm();
  for (Item item = 0; item < model.items.size(); ++item) {
    for (size_t k = 0; k < model.mixture.components(); ++k) {
      list.add_utility(item, k, 1);
      list.add_form(reference, k, -1);
      list.end_function();
    }
  }
  return list.functions();
}

// Of utilities that count from their island's mean. An item that is alone has only the prior's.
VectorXd centred_variances(const JointError& error, const Islands& islands) {
  const size_t components = error.own.size() / islands.of_item.size();
  std::vector<double> sizes(islands.count);
  for (const uint32_t island : islands.of_item) ++sizes[island];
  const auto centred = [&](VectorXd vector) {
    islands.centre({vector.data(), vector.data() + vector.size()});
    return vector;
  };
  VectorXd variances = VectorXd::Zero(error.own.size());
  for (const auto& column : error.shared.colwise()) variances += centred(column).cwiseAbs2();
  const VectorXd own = error.own.cwiseAbs2();
  const VectorXd mean = own - centred(own);
  for (Eigen::Index cell = 0; cell < own.size(); ++cell) {
    const double size = sizes[islands.of_item[cell / components]];
    variances[cell] +=
        own[cell] + (size == 1 ? error.shared.row(cell).squaredNorm() : (mean[cell] - 2 * own[cell]) / size);
  }
  return variances;
}

}  // namespace

double checked_level(double level) {
  if (level > 0 && level < 1) return level;
  throw Error(Fault::out_of_range, concat("level must lie between 0 and 1, not ", number_text(level)),
              "Use 0.95 for 95% intervals.");
}

Intervals find_intervals(const Model& model, Covariance& covariance, double level) {
  const Mixture& mixture = model.mixture;
  const size_t components = mixture.components();
  if (model.items.empty()) return {{}, share_errors(covariance), covariance.remarks};
  Islands islands{{}, covariance.evidence.islands.count};
  for (const Item number : covariance.numbers)
    islands.of_item.push_back(covariance.evidence.islands.of_item[number]);
  const JointErrors accounts = covariance.errors_of(utility_functions(model, covariance));
  const VectorXd errors = standard_errors(accounts, [&](const JointError& error) {
    return model.counts_from_null ? error.variances() : centred_variances(error, islands);
  });

  Intervals intervals{std::vector<Interval>(mixture.utilities.size()), share_errors(covariance), {}};
  const double reach = normal_reach(level);
  std::vector<Eigen::ArrayXd> log_variances;
  for (const JointError& error : accounts)
    log_variances.emplace_back(error.variances().array().max(1e-300).log());
  parallel_for(components, [&](size_t k) {
    poll();
    // The account that doubts the typical item the most.
    const auto doubt = [&](const auto& logs) {
      return logs(Eigen::seqN(k, mixture.items(), components)).sum();
    };
    const JointError& widest =
        accounts[std::ranges::max_element(log_variances, {}, doubt) - log_variances.begin()];
    const std::vector<RankRange> ranges = rank_ranges(mixture, k, widest, islands.of_item, level);
    for (const auto [item, rank] : ranking_of(mixture, k)) {
      const double utility = mixture.utility(item, k);
      const double error = errors[static_cast<Eigen::Index>(item * components + k)];
      intervals.utilities[item * components + k] = {error, utility - reach * error, utility + reach * error,
                                                    std::min(rank, ranges[item].best),
                                                    std::max(rank, ranges[item].worst)};
    }
  });
  intervals.remarks = covariance.remarks;
  return intervals;
}

Intervals find_intervals(const Model& model, Summary summary, double level) {
  return find_intervals(model, *covariance_of(model, std::move(summary)), level);
}

}  // namespace mmnl
