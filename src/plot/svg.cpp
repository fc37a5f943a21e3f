#include "plot/svg.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace mmnl {
namespace {

std::string attribute(std::string_view name, std::string_view value) {
  return concat(' ', name, "=\"", value, '"');
}

std::string attribute(std::string_view name, double value) {
  return attribute(name, concat(std::round(value * 10) / 10));
}

std::string box_attributes(const Box& box) {
  return attribute("x", box.x) + attribute("y", box.y) + attribute("width", box.width) +
         attribute("height", box.height);
}

// The viewer picks the font, so this is a guess at Helvetica's width, in ems.
double width_of(const Letter& letter) {
  if (letter.columns == 0) return 0;
  constexpr char32_t kFirstEmoji = 0x1F000;
  if (letter.code >= kFirstEmoji) return 1.25;
  if (letter.columns != 1) return 1;
  if (letter.code > '~') return 0.63;
  const auto among = [&](std::string_view set) {
    return set.find(static_cast<char>(letter.code)) != std::string_view::npos;
  };
  if (among(" !'(),-./:;I[\\]fijlrt|")) return 0.29;
  if (among("%@MWm")) return 0.92;
  return (letter.code >= 'A' && letter.code <= 'Z') || among("&w") ? 0.71 : 0.56;
}

// How many letters to show in `ems`, leaving room for an ellipsis unless they are all.
size_t letters_that_fit(const Label& text, double ems) {
  size_t before_ellipsis = 0;
  double used = 0;
  for (size_t count = 0; count < text.size(); ++count) {
    used += width_of(text[count]);
    if (used > ems || count == kLongestLabel) return before_ellipsis;
    if (used + 1 <= ems) before_ellipsis = count + 1;
  }
  return text.size();
}

std::string escaped(const Letter& letter) {
  switch (letter.code) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '\t':
    case '\n':
    case '\r':
      return " ";
    default:
      // XML forbids most of these, even by number.
      if (letter.columns < 0 || letter.code == 0xFFFE || letter.code == 0xFFFF) return "&#65533;";
      return letter.utf8.empty() ? concat("&#", uint32_t{letter.code}, ';') : letter.utf8;
  }
}

}  // namespace

Label ascii_label(std::string_view text) {
  Label label;
  for (const char letter : text) label.push_back({static_cast<char32_t>(letter), 1, {letter}});
  return label;
}

Svg::Svg(double width, double height, const Label& title)
    : text_(concat(R"(<svg xmlns="http://www.w3.org/2000/svg")", attribute("width", width),
                   attribute("height", height), attribute("viewBox", concat("0 0 ", width, ' ', height)),
                   R"( font-family="Helvetica, Arial, sans-serif">)", "\n<title>")) {
  append_letters(title, kLongestLabel);
  text_ += "</title>\n";
}

void Svg::rectangle(const Box& box, std::string_view fill, double radius, std::string_view outline) {
  text_ += "<rect" + box_attributes(box) + attribute("fill", fill);
  if (radius > 0) text_ += attribute("rx", radius);
  if (!outline.empty()) text_ += attribute("stroke", outline);
  text_ += "/>\n";
}

void Svg::caption(double x, double y, std::string_view markup, const Font& font, Anchor anchor) {
  open_text(x, y, font, anchor);
  text_ += concat(markup, "</text>\n");
}

void Svg::label(double x, double y, double width, const Label& text, const Font& font) {
  // An inner viewport clips whatever the guess at the width missed.
  const double ascent = 1.1 * font.size;
  text_ += "<svg" + box_attributes({x, y - ascent, width, 1.5 * font.size}) + "><title>";
  append_letters(text, kLongestLabel);
  text_ += "</title>";
  open_text(0, ascent, font, Anchor::start);
  append_letters(text, letters_that_fit(text, width / font.size / (font.bold ? 1.08 : 1)));
  text_ += "</text></svg>\n";
}

std::string Svg::finish() { return std::move(text_) + "</svg>"; }

void Svg::open_text(double x, double y, const Font& font, Anchor anchor) {
  text_ += "<text" + attribute("x", x) + attribute("y", y) + attribute("font-size", font.size) +
           attribute("fill", font.colour);
  if (font.bold) text_ += attribute("font-weight", "bold");
  if (anchor != Anchor::start) text_ += attribute("text-anchor", anchor == Anchor::end ? "end" : "middle");
  text_ += '>';
}

void Svg::append_letters(const Label& text, size_t count) {
  for (size_t index = 0; index < std::min(count, text.size()); ++index) text_ += escaped(text[index]);
  if (count < text.size()) text_ += "&#8230;";
}

}  // namespace mmnl
