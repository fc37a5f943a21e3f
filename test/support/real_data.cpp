#include "support/real_data.h"

#include <fstream>
#include <sstream>

#include "summary/accumulator.h"
#include "summary/row_builder.h"

namespace mmnl::test {
namespace {

// A ballot's candidates become fields too. No name in these files holds a comma.
std::vector<std::string> fields_of(std::string line) {
  std::erase_if(line, [](char c) { return c == '"' || c == '{' || c == '}' || c == '\r'; });
  std::istringstream text(line);
  std::vector<std::string> fields;
  for (std::string field; std::getline(text, field, ',');) fields.push_back(field);
  return fields;
}

}  // namespace

std::optional<Summary> load_real_data(const std::string& name) {
  std::ifstream file("../shared/data/" + name + ".csv");
  std::string line;
  if (!std::getline(file, line)) return std::nullopt;
  Accumulator rows;
  RowBuilder builder;
  while (std::getline(file, line)) {
    const std::vector<std::string> fields = fields_of(line);
    const auto item = [&](size_t field) { return rows.items.code_of(fields[field]); };
    const bool is_ballot = name != "beaches" && name != "llmfao_votes";
    if (is_ballot) {
      std::vector<Code> ranked;
      for (size_t field = 1; field < fields.size(); ++field) ranked.push_back(item(field));
      builder.ballot(ranked);
    } else if (name == "beaches") {
      builder.pair(item(1), item(2));
    } else {
      builder.match(item(2), item(3), fields[4] == "left" ? 1 : fields[4] == "right" ? 0 : 0.5);
    }
    if (!builder.count(rows.tally)) continue;
    rows.add(is_ballot ? kNullCode : rows.respondents.code_of(fields[0]), builder.row(),
             is_ballot ? std::stod(fields[0]) : 1);
  }
  return rows.finish();
}

}  // namespace mmnl::test
