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

double em_of(const Font& font) { return font.size * (font.bold ? 1.08 : 1); }

// How many letters from the start, or from the end, fit in `ems`.
template <class Iterator>
ptrdiff_t letters_that_fit(Iterator first, Iterator last, double ems) {
  ptrdiff_t count = 0;
  for (; first != last && (ems -= width_of(*first)) >= 0; ++first) ++count;
  return count;
}

// The cut is in the middle, because long names often differ only at the end.
Label shortened(const Label& text, double ems) {
  const double room = ems - width_of(ellipsis());
  const auto head = letters_that_fit(text.begin(), text.end(), 0.7 * room);
  auto tail = text.end() - letters_that_fit(text.rbegin(), text.rend() - head, 0.3 * room);
  while (tail != text.end() && tail->columns == 0) ++tail;  // marks that lost their letter
  Label result(text.begin(), text.begin() + head);
  result.push_back(ellipsis());
  result.insert(result.end(), tail, text.end());
  return result;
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

Letter ellipsis() { return {U'\u2026', 2, {}}; }  // as wide as two letters

Label ascii_label(std::string_view text) {
  Label label;
  for (const char letter : text) label.push_back({static_cast<char32_t>(letter), 1, {letter}});
  return label;
}

double text_width(const Label& text, const Font& font) {
  double ems = 0;
  for (const Letter& letter : text) ems += width_of(letter);
  return ems * em_of(font);
}

Svg::Svg(double width, double height, const Label& title)
    : text_(concat(R"(<svg xmlns="http://www.w3.org/2000/svg")", attribute("width", width),
                   attribute("height", height), attribute("viewBox", concat("0 0 ", width, ' ', height)),
                   R"( font-family="Helvetica, Arial, sans-serif">)", "\n<title>")) {
  append_letters(title);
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
  append_letters(text);
  text_ += "</title>";
  open_text(0, ascent, font, Anchor::start);
  append_letters(text_width(text, font) <= width ? text : shortened(text, width / em_of(font)));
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

void Svg::append_letters(const Label& text) {
  for (const Letter& letter : text) text_ += escaped(letter);
}

}  // namespace mmnl
