#pragma once

#include <functional>
#include <vector>

#include "kernel/reading.h"
#include "summary/evidence.h"

namespace mmnl {

// The gradient of one person's log-likelihood, before their weight, in the cells of the parameters that they
// touch. Ballots touch every item, so they name the row after the last instead: its value, times each item's
// score, goes to that item.
struct PersonGradient {
  struct Entry {
    size_t cell;
    double value;
  };

  size_t part = 0;             // one thread takes a part's people, in order
  double variance_weight = 0;  // as in Panel
  std::vector<Entry> entries;
};

// The diagonals of sums over the people, laid out as the parameters are.
struct PersonSquares {
  Buffer<double> doubt;    // what not knowing people's components takes from the information (Louis 1982)
  Buffer<double> scatter;  // of their gradients
  // Of each person of the evidence: the largest part that they give of any cell's information.
  Buffer<float> leverages;
};

// The people of a panel under a reading, at one point. A respondent's layers count as one person.
class People {
 public:
  // If the panel is a sample, `inclusions` holds the probability that each named respondent had of being in
  // it.
  People(const Evidence& evidence, const Reading& reading, const Parameters& parameters,
         std::span<const double> inclusions);

  [[nodiscard]] const Panel& panel() const { return read_.panel; }
  Likelihood& likelihood() { return read_.likelihood; }
  // Whether their memberships are given, so that the shares and the trait effects play no part.
  [[nodiscard]] bool are_placed() const { return are_placed_; }

  // `diagonal` is the kernel's.
  [[nodiscard]] PersonSquares squares(const Buffer<double>& diagonal) const;

  // A number of parts that is worth its cost, if each needs so many sums of its own.
  [[nodiscard]] size_t parts_for(size_t sums) const;
  // It calls start() first, and again if it must begin anew in wider numbers.
  void for_each_gradient(size_t parts, Precision precision, const std::function<void()>& start,
                         const std::function<void(const PersonGradient&)>& visit) const;

 private:
  template <class L>
  class Reader;
  template <class Work>
  void in_narrowest_lanes(Precision precision, const Work& work) const;
  template <class L>
  bool sum_squares(const Buffer<double>& diagonal, PersonSquares& squares) const;

  ReadPanel read_;
  const Parameters& parameters_;
  size_t count_;
  bool are_placed_;
  bool suits_floats_;
  std::span<const double> inclusions_;
  std::vector<uint32_t> layer_ends_;  // as in_layers gives them, if anybody has several
  Buffer<double> memberships_;
  Buffer<double> by_traits_;
  std::pair<double, double> range_;  // of the utilities
};

// Each person's probability of each component before their answers, laid out as in Posteriors.
Buffer<double> memberships_by_traits(const Panel& panel, const Parameters& parameters);

}  // namespace mmnl
