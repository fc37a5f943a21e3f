#pragma once

#include <optional>
#include <string>

#include "optimise/ascent.h"

// How far a climb goes. Tolerances are relative to the objective, and `cost` is that of a pass, as in Totals.
namespace mmnl {

enum class Effort {
  thorough,  // the best optimum, converged as tightly as is cheap
  quick,     // a good optimum, converged enough to compare models by
};

// A mixture to climb from, and what mmnl_info calls it.
struct Start {
  Mixture mixture;
  std::string name;
};

struct Estimate {
  Mixture mixture;
  std::optional<double> log_likelihood;  // if a pass has reached this mixture; to about 7 digits
  bool converged = false;
  size_t iterations = 0;
  std::string start;
};

inline constexpr size_t kMostPasses = 20'000;
inline constexpr double kRoughTolerance = 1e-5;
// From this cost on, no time goes into how well a spare component fits noise.
inline constexpr size_t kCostlyPass = 150'000;

// Ascent::climb, with progress reports.
bool climb_in_view(Ascent& ascent, size_t passes, double tolerance);

// The tolerance that suits so many utilities and an objective of this size.
double tolerance_for(size_t utilities, double objective, double tightest);
double final_tolerance(const Ascent& ascent, Effort effort);

// Climbs to `tolerance`, and further where that is cheap.
Estimate finish_climb(Ascent& ascent, double tolerance, size_t cost, std::string start, Effort effort);
// The same for a start that may be far from the top.
Estimate finish_from_afar(Ascent& ascent, size_t cost, std::string start, Effort effort);

// Climbs from one start to its optimum.
Estimate refine(Likelihood& data, const Objective& objective, size_t cost, Start start,
                Effort effort = Effort::thorough);

}  // namespace mmnl
