#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mmnl {

// One character of a user's text.
struct Letter {
  char32_t code;
  int columns;       // in a terminal: 0 for a combining mark, 2 for a wide script, -1 for a control character
  std::string utf8;  // empty if the document cannot hold it, and must refer to it by number
};
using Label = std::vector<Letter>;

// A label has at most this many letters, and then an ellipsis.
inline constexpr size_t kLongestLabel = 300;

Letter ellipsis();
Label ascii_label(std::string_view text);

struct Box {
  double x;
  double y;
  double width;
  double height;
};

struct Font {
  double size;
  std::string_view colour;
  bool bold = false;
};

// A guess, because the viewer picks the font.
double text_width(const Label& text, const Font& font);

enum class Anchor { start, middle, end };

// Writes an SVG with no ids, styles, scripts or links, so that any number of them can stand in one page.
class Svg {
 public:
  Svg(double width, double height, const Label& title);

  void rectangle(const Box& box, std::string_view fill, double radius = 0, std::string_view outline = {});

  // Our own words, which may hold character references. `y` is the baseline.
  void caption(double x, double y, std::string_view markup, const Font& font, Anchor anchor = Anchor::start);

  // A user's words, cut to `width`, with the whole as their tooltip.
  void label(double x, double y, double width, const Label& text, const Font& font);

  std::string finish();

 private:
  void open_text(double x, double y, const Font& font, Anchor anchor);
  void append_letters(const Label& text);

  std::string text_;
};

}  // namespace mmnl
