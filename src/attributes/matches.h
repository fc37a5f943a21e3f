#pragma once

#include "attributes/named_value.h"
#include "summary/accumulator.h"

namespace mmnl {

// Gives a match its attributes, each a's less b's.
class MatchAttributes {
 public:
  // Counts the row as skipped if a value is NULL. Throws for text.
  static bool are_usable(NamedValues values, Accumulator& rows);

  // `match` is over codes, of which `a` is one. The result is valid until the next call.
  Row attach(Row match, Code a, NamedValues values, Accumulator& rows);

 private:
  std::vector<Word> words_;
  std::vector<Word> features_;
  std::vector<double> values_;  // a's, then b's zeros
};

}  // namespace mmnl
