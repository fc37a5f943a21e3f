#pragma once

#include <array>

#include "plot/plot.h"

// What the pictures share.
namespace mmnl {

// All dark enough for white text. Components are numbered too, so nothing rests on colour alone.
inline constexpr std::array<std::string_view, 12> kPalette{"#2563b0", "#c8541a", "#12836a", "#8548b5",
                                                           "#c22f55", "#8f6f00", "#0e7c9b", "#55792a",
                                                           "#b23c94", "#87563a", "#4b50b8", "#5d6b7a"};
inline constexpr std::string_view kInk = "#1f2733";
inline constexpr std::string_view kMuted = "#626c7a";
inline constexpr std::string_view kPale = "#eceff3";
inline constexpr std::string_view kRule = "#d9dee5";
inline constexpr std::string_view kWhite = "#fff";
inline constexpr Font kItemFont{13, kInk};

inline constexpr double kMargin = 20;
inline constexpr double kCardGap = 14;
inline constexpr double kCardPadding = 16;

inline std::string_view colour_of(size_t component) { return kPalette[component % kPalette.size()]; }

std::string with_decimals(double value, int decimals);
// To two significant digits, and never rounded to all or nothing.
std::string percent_markup(double fraction);
std::string subtitle_of(const Model& model);
Label feature_label(const Feature& feature, const PlotOptions& options);
// For a picture with at most this many items in each component.
void require_plot_memory(const Model& model, size_t most);

}  // namespace mmnl
