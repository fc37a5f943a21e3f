#include "plot/plot.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/host.h"
#include "plot/profile.h"
#include "plot/style.h"

namespace mmnl {
namespace {

constexpr double kCardHead = 50;
constexpr double kSectionHead = 30;
constexpr double kLineHeight = 31;
constexpr double kFigureWidth = 70;
constexpr double kBarHeight = 6;

constexpr double kLargestRatio = 999;

std::string ratio_markup(double log_ratio) {
  const double ratio = std::exp(std::abs(log_ratio));
  const std::string times =
      ratio > kLargestRatio ? concat("&gt;", kLargestRatio) : with_decimals(ratio, ratio < 9.95 ? 1 : 0);
  return times + (log_ratio > 0 ? "&#215; more" : "&#215; less");
}

// Cards in a grid under a heading. Their bars share one scale, so that they can be compared.
class Picture {
 public:
  Picture(const Model& model, const PlotOptions& options, std::vector<Profile> profiles)
      : model_(model), options_(options), profiles_(std::move(profiles)) {
    size_t contrasts = 0;
    for (const Profile& profile : profiles_) {
      contrasts = std::max(contrasts, profile.contrasts.size());
      for (const Favourite& favourite : profile.favourites) {
        highest_score_ = std::max({highest_score_, favourite.score, favourite.overall});
        make_room_for(favourite.item);
      }
      for (const Contrast& contrast : profile.contrasts) {
        widest_contrast_ = std::max(widest_contrast_, contrast_length(contrast));
        make_room_for(contrast.item);
      }
      make_room_for(model.design.features, profile.attributes, attributes_);
      make_room_for(model.design.traits, profile.traits, traits_);
    }
    favourites_height_ = section_height(profiles_[0].favourites.size());
    contrasts_height_ = section_height(contrasts);
  }

  [[nodiscard]] std::string draw() const {
    const double head = is_mixed() ? 112 : 76;
    const size_t rows = (profiles_.size() + columns() - 1) / columns();
    const double foot = head + static_cast<double>(rows) * (card_height() + kCardGap);
    const std::vector<std::string_view> notes = footnotes();
    const double height = foot + 16 * static_cast<double>(notes.size()) + 10;
    const Label title = options_.title.empty()
                            ? ascii_label(is_mixed() ? "Preferences by component" : "Overall preferences")
                            : options_.title;

    Svg svg(inner_width() + 2 * kMargin, height, title);
    svg.rectangle({0, 0, inner_width() + 2 * kMargin, height}, kWhite);
    svg.label(kMargin, 38, inner_width(), title, {20, kInk, true});
    svg.caption(kMargin, 59, subtitle_of(model_), {13, kMuted});
    if (is_mixed()) draw_shares(svg, 74);
    for (size_t k = 0; k < profiles_.size(); ++k) {
      const size_t row = k / columns();
      draw_card(svg, k, kMargin + static_cast<double>(k % columns()) * (card_width() + kCardGap),
                head + static_cast<double>(row) * (card_height() + kCardGap));
    }
    for (size_t line = 0; line < notes.size(); ++line)
      svg.caption(kMargin, foot + 8 + 16 * static_cast<double>(line), notes[line], {11, kMuted});
    return svg.finish();
  }

 private:
  // A section of coefficients.
  struct Effects {
    double height = 0;
    double largest = 0;
  };

  static double section_height(size_t lines) {
    return lines == 0 ? 0 : kSectionHead + static_cast<double>(lines) * kLineHeight;
  }
  static double contrast_length(const Contrast& contrast) {
    return std::min(std::abs(contrast.log_ratio), std::log(kLargestRatio));
  }

  void make_room_for(Item item) {
    poll();
    widest_label_ = std::max(widest_label_, text_width(options_.label_of(model_.items[item]), kItemFont));
  }

  void make_room_for(const Features& features, const std::vector<Effect>& effects, Effects& section) {
    section.height = section_height(effects.size());
    for (const Effect& effect : effects) {
      poll();
      section.largest = std::max(section.largest, std::abs(effect.standardised));
      widest_label_ =
          std::max(widest_label_, text_width(feature_label(features[effect.feature], options_), kItemFont));
    }
  }

  [[nodiscard]] bool is_mixed() const { return profiles_.size() > 1; }
  [[nodiscard]] size_t columns() const {
    const size_t cards = profiles_.size();
    if (cards <= 3) return cards;
    if (cards == 4) return 2;
    return cards <= 6 || cards == 9 ? 3 : 4;
  }
  // Cards grow for long names, up to a point.
  [[nodiscard]] double card_width() const {
    const double least = columns() == 1 ? 520 : columns() == 2 ? 380 : 300;
    return std::clamp(std::ceil(widest_label_) + kFigureWidth + 2 * kCardPadding, least, 1.4 * least);
  }
  [[nodiscard]] double card_height() const {
    return kCardHead + favourites_height_ + contrasts_height_ + attributes_.height + traits_.height + 6;
  }
  [[nodiscard]] double line_width() const { return card_width() - 2 * kCardPadding; }
  [[nodiscard]] double inner_width() const {
    return static_cast<double>(columns()) * (card_width() + kCardGap) - kCardGap;
  }

  [[nodiscard]] std::vector<std::string_view> footnotes() const {
    std::vector<std::string_view> notes;
    if (favourites_height_ > 0) {
      notes.emplace_back(is_mixed()
                             ? "Score: the chance of being picked first from all items. The tick marks the "
                               "whole population's score."
                             : "Score: the chance of being picked first from all items.");
    }
    if (contrasts_height_ > 0) {
      notes.emplace_back(
          "Sets it apart: how much more or less often it picks the item first than everyone else does.");
    }
    if (attributes_.height > 0)
      notes.emplace_back(
          "Attributes: the utility of one unit, or of a level. Bars show that of a typical difference.");
    if (traits_.height > 0)
      notes.emplace_back(
          "Who is in it: what one unit of a trait, or a level, adds to the log odds of the component.");
    if (model_.island_count() > 1)
      notes.emplace_back(
          "The items form islands that were never compared, so scores hold only within an island.");
    return notes;
  }

  void draw_shares(Svg& svg, double y) const {
    constexpr double kSeam = 2;
    double x = kMargin;
    for (size_t k = 0; k < profiles_.size(); ++k) {
      const double span = profiles_[k].share * (inner_width() + kSeam);
      const double width = std::max(span - kSeam, span / 2);
      svg.rectangle({x, y, width, 24}, colour_of(k), 3);
      if (width >= 16) {
        const std::string share = width >= 64 ? " &#183; " + percent_markup(profiles_[k].share) : "";
        svg.caption(x + width / 2, y + 16.5, concat(k + 1, share), {12, kWhite, true}, Anchor::middle);
      }
      x += span;
    }
  }

  void draw_card(Svg& svg, size_t k, double x, double y) const {
    const Profile& profile = profiles_[k];
    svg.rectangle({x + 0.5, y + 0.5, card_width() - 1, card_height() - 1}, kWhite, 8, kRule);
    x += kCardPadding;
    draw_card_head(svg, k, x, y);
    y += kCardHead;
    if (favourites_height_ > 0) draw_section_head(svg, x, y, "TOP ITEMS", "SCORE");
    double line = y + kSectionHead;
    for (const Favourite& favourite : profile.favourites) {
      draw_favourite(svg, favourite, colour_of(k), x, line);
      line += kLineHeight;
    }
    y += favourites_height_;
    if (contrasts_height_ > 0) draw_contrasts(svg, k, x, y);
    y += contrasts_height_;
    if (attributes_.height > 0) draw_section_head(svg, x, y, "ATTRIBUTES", "UTILITY");
    draw_effects(svg, model_.design.features, profile.attributes, attributes_, colour_of(k), x, y);
    y += attributes_.height;
    if (traits_.height > 0) draw_section_head(svg, x, y, "WHO IS IN IT", "LOG ODDS");
    draw_effects(svg, model_.design.traits, profile.traits, traits_, colour_of(k), x, y);
  }

  void draw_effects(Svg& svg, const Features& features, const std::vector<Effect>& effects,
                    const Effects& section, std::string_view colour, double x, double y) const {
    y += kSectionHead;
    for (const Effect& effect : effects) {
      const std::string figure = concat(std::showpos, std::setprecision(3), effect.coefficient);
      draw_signed_bar(svg, draw_line(svg, feature_label(features[effect.feature], options_), figure, x, y),
                      effect.standardised / section.largest, colour);
      y += kLineHeight;
    }
  }

  void draw_contrasts(Svg& svg, size_t k, double x, double y) const {
    const Profile& profile = profiles_[k];
    draw_section_head(svg, x, y, "SETS IT APART", "VS OTHERS");
    double line = y + kSectionHead;
    if (profile.contrasts.empty()) svg.caption(x, line + 11, "Nothing stands out", {13, kMuted});
    for (const Contrast& contrast : profile.contrasts) {
      draw_contrast(svg, contrast, colour_of(k), x, line);
      line += kLineHeight;
    }
  }

  void draw_card_head(Svg& svg, size_t k, double x, double y) const {
    const bool named = k < options_.names.size() && !options_.names[k].empty();
    const Label name =
        named ? options_.names[k] : ascii_label(is_mixed() ? concat("Component ", k + 1) : "Everyone");
    const double share = profiles_[k].share;
    const double share_width = share < 0.001 ? 104 : 62;
    svg.rectangle({x, y + 15, 24, 24}, colour_of(k), 12);
    svg.caption(x + 12, y + 31.5, concat(k + 1), {12, kWhite, true}, Anchor::middle);
    svg.label(x + 32, y + 32, line_width() - 32 - share_width, name, {14, kInk, true});
    svg.caption(x + line_width(), y + 34, percent_markup(share), {20, colour_of(k), true}, Anchor::end);
  }

  void draw_section_head(Svg& svg, double x, double y, std::string_view left, std::string_view right) const {
    svg.rectangle({x, y + 1, line_width(), 1}, kPale);
    svg.caption(x, y + 20, left, {10, kMuted, true});
    svg.caption(x + line_width(), y + 20, right, {10, kMuted, true}, Anchor::end);
  }

  // Draws a name and a figure over an empty track, and returns the track.
  Box draw_line(Svg& svg, const Label& name, std::string_view figure, double x, double y) const {
    poll();
    svg.label(x, y + 11, line_width() - kFigureWidth, name, kItemFont);
    svg.caption(x + line_width(), y + 11, figure, {12, kInk}, Anchor::end);
    const Box track{x, y + 17, line_width(), kBarHeight};
    svg.rectangle(track, kPale, 2);
    return track;
  }

  void draw_favourite(Svg& svg, const Favourite& favourite, std::string_view colour, double x,
                      double y) const {
    const Box track = draw_line(svg, options_.label_of(model_.items[favourite.item]),
                                percent_markup(favourite.score), x, y);
    const double scale = track.width / highest_score_;
    svg.rectangle({x, track.y, scale * favourite.score, kBarHeight}, colour, 2);
    if (is_mixed())
      svg.rectangle({x + scale * favourite.overall - 1.5, track.y - 2.5, 3, kBarHeight + 5}, kInk, 1, kWhite);
  }

  void draw_contrast(Svg& svg, const Contrast& contrast, std::string_view colour, double x, double y) const {
    const Box track = draw_line(svg, options_.label_of(model_.items[contrast.item]),
                                ratio_markup(contrast.log_ratio), x, y);
    draw_signed_bar(svg, track,
                    std::copysign(contrast_length(contrast) / widest_contrast_, contrast.log_ratio), colour);
  }

  // From the middle of the track. `reach` is from -1 to 1.
  static void draw_signed_bar(Svg& svg, const Box& track, double reach, std::string_view colour) {
    const double middle = track.x + track.width / 2;
    const double length = track.width / 2 * std::abs(reach);
    svg.rectangle({reach > 0 ? middle : middle - length, track.y, length, kBarHeight},
                  reach > 0 ? colour : "#98a2b0", 2);
  }

  const Model& model_;
  const PlotOptions& options_;
  std::vector<Profile> profiles_;
  double widest_label_ = 0;
  double highest_score_ = 0;
  double widest_contrast_ = 0;
  double favourites_height_ = 0;
  double contrasts_height_ = 0;
  Effects attributes_;
  Effects traits_;
};

}  // namespace

std::string plot_model(const Model& model, const PlotOptions& options) {
  require_plot_memory(model, options.top);
  return Picture(model, options, profiles_of(model, options.top)).draw();
}

}  // namespace mmnl
