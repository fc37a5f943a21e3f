#include "plot/interval_plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>

#include "inference/coefficient_errors.h"
#include "inference/intervals.h"
#include "inference/normal.h"
#include "model/scores.h"
#include "plot/profile.h"
#include "plot/style.h"

namespace mmnl {
namespace {

// One estimate with its interval.
struct Whisker {
  Label name;
  std::string ranks;
  double value;                  // in the user's units
  std::optional<double> margin;  // likewise
  double scale = 1;              // from those to the axis
};

// Whiskers of one kind, with one axis for all the components so that they can be compared.
struct Section {
  std::string_view heading;
  std::string_view unit;
  std::string note;
  bool shows_zero;
  std::vector<std::vector<Whisker>> whiskers;  // of each component
};

// Ticks at multiples of 1, 2 or 5 times a power of ten.
struct Axis {
  static constexpr int kMostSteps = 6;

  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double step = 1;

  explicit Axis(const Section& section) {
    if (section.shows_zero) low = high = 0;
    std::vector<double> margins;
    for (const std::vector<Whisker>& own : section.whiskers) {
      for (const Whisker& whisker : own) margins.push_back(whisker.margin.value_or(0) * whisker.scale);
    }
    // One interval that is far wider than the rest runs off the axis, or it would squeeze them.
    std::ranges::nth_element(margins, margins.begin() + std::ssize(margins) / 2);
    const double longest = 4 * margins[margins.size() / 2];
    for (const std::vector<Whisker>& own : section.whiskers) {
      for (const Whisker& whisker : own) {
        const double margin = std::min(longest, whisker.margin.value_or(0) * whisker.scale);
        low = std::min(low, whisker.value * whisker.scale - margin);
        high = std::max(high, whisker.value * whisker.scale + margin);
      }
    }
    const double room = high > low ? 0.03 * (high - low) : 1;
    low -= room;
    high += room;
    const double power = std::pow(10, std::floor(std::log10((high - low) / kMostSteps)));
    for (const int multiple : {10, 5, 2}) {
      if (multiple * power * kMostSteps >= high - low) step = multiple * power;
    }
  }

  [[nodiscard]] double place_of(double value, const Box& box) const {
    return box.x + box.width * (std::clamp(value, low, high) - low) / (high - low);
  }
};

std::string signed_markup(double value, int decimals) {
  const std::string digits = with_decimals(std::abs(value), decimals);
  return (value < 0 && digits.find_first_not_of("0.") != std::string::npos ? "&#8722;" : "") + digits;
}

// Both to the margin's second digit.
std::string estimate_markup(const Whisker& whisker) {
  const double margin = whisker.margin.value_or(0);
  const double last = margin > 0 ? margin : std::max(std::abs(whisker.value) / 10, 1e-3);
  const bool is_plain = last >= 1e-4 && std::max(margin, std::abs(whisker.value)) < 1e5;
  const auto text = [&](double value) {
    return is_plain ? signed_markup(value, std::max(0, 1 - static_cast<int>(std::floor(std::log10(last)))))
                    : concat(std::setprecision(2), value);
  };
  return text(whisker.value) + (whisker.margin ? " &#177; " + text(margin) : "");
}

class IntervalPicture {
 public:
  IntervalPicture(const Model& model, std::vector<Section> sections, std::vector<double> share_margins)
      : model_(model), sections_(std::move(sections)), share_margins_(std::move(share_margins)) {
    for (const Section& section : sections_) {
      axes_.emplace_back(section);
      card_height_ += section_height(section);
      for (const std::vector<Whisker>& own : section.whiskers) {
        for (const Whisker& whisker : own) {
          poll();
          name_width_ = std::max(name_width_, std::ceil(kWidestFont * text_width(whisker.name, kItemFont)));
          if (!whisker.ranks.empty())
            ranks_width_ = std::max({ranks_width_, 44.0, 7 * static_cast<double>(whisker.ranks.size()) - 30});
        }
      }
    }
    name_width_ = std::min(name_width_, is_mixed() ? 190.0 : 300.0);
  }

  [[nodiscard]] std::string draw(const Label& title) const {
    constexpr double kHead = 76;
    const size_t cards = model_.mixture.components();
    const size_t columns = is_mixed() ? 2 : 1;
    const size_t rows = (cards + columns - 1) / columns;
    const double width = static_cast<double>(columns) * (card_width() + kCardGap) - kCardGap + 2 * kMargin;
    double foot = kHead + static_cast<double>(rows) * (card_height_ + kCardGap);
    std::vector<std::string_view> notes;
    for (const Section& section : sections_) notes.emplace_back(section.note);
    if (model_.island_count() > 1)
      notes.emplace_back(
          "The items form islands that were never compared, so utilities hold only within an island.");
    const double height = foot + 16 * static_cast<double>(notes.size()) + 10;

    Svg svg(width, height, title);
    svg.rectangle({0, 0, width, height}, kWhite);
    svg.label(kMargin, 38, width - 2 * kMargin, title, {20, kInk, true});
    svg.caption(kMargin, 59, subtitle_of(model_) + " &#183; 95% intervals", {13, kMuted});
    for (size_t k = 0; k < cards; ++k) {
      const size_t row = k / columns;
      draw_card(svg, k, kMargin + static_cast<double>(k % columns) * (card_width() + kCardGap),
                kHead + static_cast<double>(row) * (card_height_ + kCardGap));
    }
    for (const std::string_view note : notes) svg.caption(kMargin, (foot += 16) - 8, note, {11, kMuted});
    return svg.finish();
  }

 private:
  static constexpr double kWidestFont = 1.15;  // against the guess of text_width
  static constexpr double kNameHead = 42;
  static constexpr double kColumnHead = 30;
  static constexpr double kRowHeight = 22;
  static constexpr double kTickRoom = 26;
  static constexpr double kEstimateWidth = 116;

  static double section_height(const Section& section) {
    return kColumnHead + kRowHeight * static_cast<double>(section.whiskers[0].size()) + kTickRoom;
  }
  [[nodiscard]] bool is_mixed() const { return model_.mixture.components() > 1; }
  [[nodiscard]] double axis_width() const { return is_mixed() ? 200 : 340; }
  [[nodiscard]] double line_width() const {
    return ranks_width_ + name_width_ + 12 + axis_width() + kEstimateWidth;
  }
  [[nodiscard]] double card_width() const { return line_width() + 2 * kCardPadding; }

  void draw_card(Svg& svg, size_t k, double x, double y) const {
    svg.rectangle({x + 0.5, y + 0.5, card_width() - 1, card_height_ - 1}, kWhite, 8, kRule);
    x += kCardPadding;
    if (is_mixed()) {
      svg.caption(x, y + 28, concat("Component ", k + 1), {15, colour_of(k), true});
      svg.caption(x + line_width(), y + 28,
                  concat(percent_markup(model_.mixture.shares[k]), " &#177; ",
                         with_decimals(100 * share_margins_[k], 1), "% of people"),
                  {13, kInk}, Anchor::end);
      y += kNameHead;
    }
    for (size_t index = 0; index < sections_.size(); ++index) {
      if (index > 0 || is_mixed()) svg.rectangle({x, y, line_width(), 1}, kPale);
      draw_section(svg, sections_[index], axes_[index], k, x, y);
      y += section_height(sections_[index]);
    }
  }

  void draw_section(Svg& svg, const Section& section, const Axis& axis, size_t k, double x, double y) const {
    constexpr Font kHeadFont{10, kMuted, true};
    const std::vector<Whisker>& whiskers = section.whiskers[k];
    const double indent = section.shows_zero ? 0 : ranks_width_;
    if (indent > 0) svg.caption(x, y + 21, "RANK", kHeadFont);
    svg.caption(x + indent, y + 21, section.heading, kHeadFont);
    svg.caption(x + line_width(), y + 21, section.unit, kHeadFont, Anchor::end);
    const Box area{x + ranks_width_ + name_width_ + 12, y + kColumnHead, axis_width(),
                   kRowHeight * static_cast<double>(whiskers.size())};
    for (size_t row = 0; row < whiskers.size(); row += 2)
      svg.rectangle({x - 6, area.y + kRowHeight * static_cast<double>(row), line_width() + 12, kRowHeight},
                    "#f6f8fa", 3);
    draw_axis(svg, axis, area);
    y = area.y + kRowHeight / 2;
    for (const Whisker& whisker : whiskers) {
      poll();
      if (indent > 0) svg.caption(x, y + 4, whisker.ranks, {12, kMuted});
      svg.label(x + indent, y + 4.5, ranks_width_ + name_width_ - indent, whisker.name, kItemFont);
      svg.caption(x + line_width(), y + 4, estimate_markup(whisker), {12, kInk}, Anchor::end);
      const auto place = [&](double side) {
        return axis.place_of((whisker.value + side * whisker.margin.value_or(0)) * whisker.scale, area);
      };
      svg.rectangle({place(-1), y - 1.25, place(1) - place(-1), 2.5}, colour_of(k), 1);
      svg.rectangle({place(0) - 4.5, y - 4.5, 9, 9}, colour_of(k), 4.5, kWhite);
      y += kRowHeight;
    }
  }

  static void draw_axis(Svg& svg, const Axis& axis, const Box& area) {
    const auto decimals =
        static_cast<int>(std::fmin(std::fmax(-std::floor(std::log10(axis.step) + 1e-9), 0), 5));
    for (int tick = 0; tick <= Axis::kMostSteps; ++tick) {
      const double value = (std::ceil(axis.low / axis.step) + tick) * axis.step;
      if (!(value <= axis.high)) break;
      const double x = axis.place_of(value, area);
      svg.rectangle({x - 0.5, area.y, 1, area.height + 3}, value == 0 ? kMuted : kRule);
      svg.caption(x, area.y + area.height + 15,
                  decimals <= 4 && axis.step < 1e5 ? signed_markup(value, decimals) : concat(value),
                  {10, kMuted}, Anchor::middle);
    }
  }

  const Model& model_;
  std::vector<Section> sections_;
  std::vector<double> share_margins_;
  std::vector<Axis> axes_;
  double card_height_ = is_mixed() ? kNameHead : 0;
  double ranks_width_ = 0;
  double name_width_ = 100;
};

Section item_section(const Model& model, const Intervals& intervals, const PlotOptions& options) {
  const size_t components = model.mixture.components();
  Section section{
      "ITEM", "UTILITY", "Rank: its 95% range. Items whose intervals overlap may still differ.", false, {}};
  for (size_t k = 0; k < components; ++k) {
    std::vector<Ranked> ranking = ranking_of(model.mixture, k);
    ranking.resize(std::min(ranking.size(), options.top));
    std::vector<Whisker>& own = section.whiskers.emplace_back();
    for (const Ranked& ranked : ranking) {
      poll();
      const Interval& interval = intervals.utilities[ranked.item * components + k];
      own.push_back({options.label_of(model.items[ranked.item]),
                     interval.best_rank == interval.worst_rank
                         ? concat(interval.best_rank)
                         : concat(interval.best_rank, "&#8211;", interval.worst_rank),
                     model.mixture.utility(ranked.item, k), (interval.high - interval.low) / 2});
    }
  }
  return section;
}

// Coefficients are drawn as they are, unless their units are too unlike to share an axis.
void choose_scale(Section& section) {
  if (section.whiskers[0].empty()) return;
  const auto [least, most] = std::ranges::minmax(section.whiskers[0], {}, &Whisker::scale);
  if (most.scale > 4 * least.scale) {
    section.note += " Dots show one standard deviation.";
    return;
  }
  for (std::vector<Whisker>& own : section.whiskers) {
    for (Whisker& whisker : own) whisker.scale = 1;
  }
}

// Of the attributes and of the traits, the same ones as in mmnl_plot.
std::array<Section, 2> coefficient_sections(const Model& model, Covariance& covariance,
                                            const PlotOptions& options) {
  const std::vector<Profile> profiles = profiles_of(model, options.top);
  std::vector<Coefficient> rows;
  for (size_t k = 0; k < profiles.size(); ++k) {
    for (const Effect& effect : profiles[k].attributes)
      rows.push_back({k, false, effect.feature, effect.coefficient});
    for (const Effect& effect : profiles[k].traits)
      rows.push_back({k, true, effect.feature, effect.coefficient});
  }
  add_standard_errors(model, covariance, {}, rows);
  std::array<Section, 2> sections{
      Section{"ATTRIBUTE", "UTILITY", "Attributes: the utility of one unit, or of a level.", true, {}},
      Section{"WHO IS IN IT",
              "LOG ODDS",
              "Who is in it: what one unit of a trait, or a level, adds to the log odds.",
              true,
              {}}};
  for (Section& section : sections) section.whiskers.resize(profiles.size());
  const double reach = normal_reach(kUsualLevel);
  for (const Coefficient& row : rows) {
    const Feature& feature = (row.is_trait ? model.design.traits : model.design.features)[row.feature];
    sections[row.is_trait ? 1 : 0].whiskers[row.component].push_back(
        {feature_label(feature, options), "", row.value.value_or(0),
         row.std_error ? std::optional(reach * *row.std_error) : std::nullopt, feature.spread});
  }
  for (Section& section : sections) choose_scale(section);
  return sections;
}

}  // namespace

std::string plot_intervals(const Model& model, Covariance& covariance, const PlotOptions& options) {
  require_plot_memory(model, options.top);
  Intervals intervals = find_intervals(model, covariance, kUsualLevel);
  const auto [attributes, traits] = coefficient_sections(model, covariance, options);
  std::vector<Section> sections{item_section(model, intervals, options), attributes, traits};
  std::erase_if(sections, [](const Section& section) { return section.whiskers[0].empty(); });
  for (double& error : intervals.share_errors) error *= normal_reach(kUsualLevel);
  const bool is_mixed = model.mixture.components() > 1;
  return IntervalPicture(model, std::move(sections), intervals.share_errors)
      .draw(options.title.empty() ? ascii_label(is_mixed ? "Utilities by component" : "Utilities")
                                  : options.title);
}

}  // namespace mmnl
