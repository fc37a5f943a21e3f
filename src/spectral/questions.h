#pragma once

#include <cstdint>
#include <unordered_map>

#include "summary/panel.h"

namespace mmnl {

// The distinct sets of items that a panel's rows show. Item space takes a respondent's questions to be drawn
// independently. A survey that asks each of N questions at most once is off that by about 1 / N.
class Questions {
 public:
  explicit Questions(const Panel& panel);

  // How far the chance that two of a person's answers are to one question lies from that of independent
  // draws. It is 0 where the questions are too many to matter.
  [[nodiscard]] double dependence() const { return dependence_; }
  [[nodiscard]] double answers() const { return answers_; }

  // The fixed third of the questions that this row's is in. Only for a dependence above 0.
  [[nodiscard]] uint8_t view_of(Row row) const { return questions_.at(key_of(row)).view; }

 private:
  struct Question {
    double answers = 0;
    size_t last_person = SIZE_MAX;
    double last_times = 0;  // that this person has answered it so far
    uint8_t view = 0;
  };

  static uint64_t key_of(Row row);

  std::unordered_map<uint64_t, Question> questions_;
  double answers_ = 0;
  double dependence_ = 0;
};

}  // namespace mmnl
