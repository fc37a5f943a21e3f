#include "plot/style.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/host.h"

namespace mmnl {
namespace {

std::string grouped_count(double count, std::string_view noun) {
  std::string digits = with_decimals(count, 0);
  const bool one = digits == "1";
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return concat(digits, ' ', noun, one ? "" : "s");
}

}  // namespace

std::string with_decimals(double value, int decimals) {
  return concat(std::fixed, std::setprecision(decimals), value);
}

std::string percent_markup(double fraction) {
  const double percent = 100 * fraction;
  if (percent < 1e-4) return "&lt;0.0001%";
  if (percent >= 99.5 && percent < 100) return "&gt;99%";
  return with_decimals(percent, std::max(0, 1 - static_cast<int>(std::floor(std::log10(percent / 0.995))))) +
         '%';
}

std::string subtitle_of(const Model& model) {
  constexpr const char* kDot = " &#183; ";
  std::string text = counted(model.mixture.components(), "component");
  if (!model.items.empty()) text += kDot + grouped_count(static_cast<double>(model.items.size()), "item");
  if (const size_t attributes = attributes_of(model.design.features).size(); attributes > 0)
    text += kDot + counted(attributes, "attribute");
  if (model.report) text += kDot + grouped_count(model.report->respondents, "respondent");
  return text;
}

Label feature_label(const Feature& feature, const PlotOptions& options) {
  Label label = options.label_of(feature.name);
  if (!feature.level) return label;
  for (const Label& part : {ascii_label(": "), options.label_of(*feature.level)})
    label.insert(label.end(), part.begin(), part.end());
  return label;
}

void require_plot_memory(const Model& model, size_t most) {
  const size_t components = model.mixture.components();
  const size_t top = std::min(most, model.items.size());
  const size_t effects = 6 * std::min(most, model.design.features.size() + model.design.traits.size());
  // A line with the longest label, in a string that may have doubled, and again in the caller's copy.
  constexpr double kMostBytesPerLine = 3 * (600 + 2 * 9 * kLongestLabel);
  require_memory(kMostBytesPerLine * static_cast<double>((top + effects) * components),
                 concat("a plot of ", counted(top, "item"), " in each component"));
}

}  // namespace mmnl
