#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace mmnl {

// What went wrong, in as much detail as a caller can act on. Each maps to one SQLSTATE.
enum class Fault {
  invalid_value,  // a meaningless row or argument
  null_value,     // a NULL where a value is needed
  out_of_range,   // a negative, non-finite or huge number
  array_shape,    // arrays of unequal length or of several dimensions
  unanswerable,   // sound input that cannot answer the request
  bad_text,       // malformed text of a stored value
  bad_binary,     // malformed bytes of a stored value
  wrong_type,     // a type that cannot be an id
  limit,          // past a stated limit
  memory,         // past mmnl.max_memory
};

// The message gives the value and the cause; the hint gives the way out. Both are UTF-8.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, std::string hint = {})
      : std::runtime_error(message), fault_(fault), hint_(std::move(hint)) {}

  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  Fault fault_;
  std::string hint_;
};

// Something the user should hear that does not stop the call.
struct Remark {
  enum class Level { notice, warning };
  Level level;
  std::string message;
  std::string detail;
  std::string hint;
};

// Joins text and numbers into a message.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.precision(15);
  (text << ... << parts);
  return text.str();
}

// A number as PostgreSQL spells it, with every digit that tells it from its neighbours.
inline std::string number_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::general).ptr};
}

// An id as messages show it.
inline std::string quoted_id(std::string_view id) { return concat('"', id, '"'); }

// A count with its noun: "1 row", "2 rows".
template <class Number>
std::string counted(Number count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace mmnl
