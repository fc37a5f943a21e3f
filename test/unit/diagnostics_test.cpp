#include "fit/diagnostics.h"

#include <gtest/gtest.h>

namespace mmnl::test {
namespace {

// Two items, with the first one's utility in each component.
Model model_with_leads(const std::vector<double>& shares, const std::vector<double>& leads) {
  Model model{{}, Mixture(2, shares.size()), {0, 0}, {}, FitReport()};
  model.mixture.shares = shares;
  for (size_t k = 0; k < leads.size(); ++k)
    model.mixture.utility(1, k) = -(model.mixture.utility(0, k) = leads[k]);
  model.report->respondents = 1000;
  model.report->converged = true;
  return model;
}

std::string remarks_on(const Model& model) {
  std::vector<Remark> remarks;
  remark_on_components(model, remarks);
  std::string text;
  for (const Remark& remark : remarks) {
    EXPECT_FALSE(remark.hint.empty());
    text += concat(remark.level == Remark::Level::warning ? "WARNING: " : "NOTICE: ", remark.message);
  }
  return text;
}

TEST(Diagnostics, SayNothingOfASmallButRealComponent) {
  EXPECT_EQ(remarks_on(model_with_leads({0.997, 0.003}, {1, -1})), "");
}

TEST(Diagnostics, NameEmptyAndDuplicateComponents) {
  EXPECT_EQ(remarks_on(model_with_leads({0.5, 0.3, 0.2, 1e-9}, {1, -1, -1.001, 1})),
            "NOTICE: component 3 duplicates component 2; component 4 is empty");
}

TEST(Diagnostics, WarnOfAFitThatDidNotConverge) {
  Model model = model_with_leads({1}, {1});
  model.report->converged = false;
  model.report->iterations = 500;
  EXPECT_EQ(remarks_on(model), "WARNING: the fit did not converge in 500 iterations");
}

}  // namespace
}  // namespace mmnl::test
