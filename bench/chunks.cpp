// Prints a table of chunks for bench/scale, in COPY's binary format, without ever holding more than one.
// Usage: chunks modulo|ranges ITEMS COMPONENTS BUCKETS RESPONDENTS_EACH PAIRS_EACH
//
// Utilities are N(0, 1). A bucket holds the respondents with one remainder, or a range of them.

#include <arpa/inet.h>

#include <iostream>

#include "chunks/passes.h"
#include "summary/accumulator.h"
#include "summary/summary_format.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

void print_integer(size_t value) {
  const uint32_t big_endian = htonl(static_cast<uint32_t>(value));
  std::cout.write(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

// Person p is respondent first + p * step.
Summary summarise_bucket(const Panel& panel, size_t first, size_t step) {
  Accumulator rows;
  for (size_t item = 0; item < panel.items; ++item) rows.items.code_of(std::to_string(item));
  for (size_t person = 0; person < panel.persons(); ++person) {
    const Code respondent = rows.respondents.code_of(std::to_string(first + person * step));
    for (const Row row : panel.rows_of(person)) {
      rows.add(respondent, row, 1);
      ++rows.tally.used;
    }
  }
  return rows.finish();
}

void print_chunks(const std::vector<std::string>& arguments) {
  using namespace std::string_view_literals;
  const auto number = [&](size_t index) { return std::stoul(arguments.at(index)); };
  Random random(7);
  const Mixture truth = random_mixture(number(2), number(3), random);
  const size_t buckets = number(4);
  const Design design{number(5), number(6), 2};
  std::cout << "PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv;
  std::string value;
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    const Panel panel = simulate_panel(truth, design, random);
    write_summary(arguments[1] == "modulo" ? summarise_bucket(panel, bucket, buckets)
                                           : summarise_bucket(panel, bucket * design.respondents, 1),
                  allocate_in(value));
    std::cout << "\0\2"sv;  // two columns, each after its length
    print_integer(sizeof(uint32_t));
    print_integer(bucket);
    print_integer(value.size());
    std::cout << value;
  }
  std::cout << "\xFF\xFF";
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    mmnl::test::print_chunks({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "chunks: " << error.what() << '\n';
    return 1;
  }
}
