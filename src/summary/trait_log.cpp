#include "summary/trait_log.h"

#include "base/host.h"

namespace mmnl {
namespace {

[[noreturn]] void refuse_two_values(std::string_view respondent, const Features& traits, Word trait, double a,
                                    double b) {
  const auto shown = [&](double value) {
    return traits[trait].level ? quoted_id(traits[static_cast<size_t>(value)].level.value_or(""))
                               : number_text(value);
  };
  throw Error(
      Fault::invalid_value,
      concat("respondent ", quoted_id(respondent), " has conflicting values ", shown(std::min(a, b)), " and ",
             shown(std::max(a, b)), " of trait ", quoted_id(traits[trait].name)),
      "Give each respondent one value. With several summaries, merge them first, then apply mmnl_traits "
      "to the result.");
}

}  // namespace

void TraitLog::add_stored(Code respondent, const Features& traits, Attribute trait, double value) {
  if (value == kUnknown) return;
  const bool is_number = traits[trait.first].is_number();
  const Feature& feature = traits[is_number ? trait.first : static_cast<size_t>(value)];
  add(respondent, feature.name, feature.level, is_number ? value : 0);
}

void TraitLog::attach(Summary& summary, std::span<const Item> persons) const {
  const auto [traits, numbers] = traits_.sorted();
  std::vector<size_t> columns;
  size_t width = 0;
  for (const Attribute trait : attributes_of(traits)) columns.resize(trait.end(), width++);
  require_memory(static_cast<double>(summary.panel.named * width * sizeof(double)), "attaching the traits");
  summary.trait_values.assign(summary.panel.named * width, kUnknown);
  for (size_t index = 0; index < entries_.size(); ++index) {
    poll_at(index);
    const Word trait = numbers[entries_[index].trait];
    const Item person = persons[entries_[index].respondent];
    const double value = traits[trait].level ? trait : entries_[index].value;
    double& known = summary.trait_values[person * width + columns[trait]];
    if (known != kUnknown && known != value)
      refuse_two_values(summary.respondents[person], traits, trait, known, value);
    known = value;
  }
  summary.design.traits = traits;
}

void TraitLog::write(ByteWriter& out) const {
  traits_.write(out);
  out.put_array(entries_);
}

void TraitLog::absorb(ByteReader& in, std::span<const Code> respondents) {
  const std::vector<Code> codes = traits_.absorb(in);
  for (auto left = in.get<uint64_t>(); left > 0; --left) {
    poll_at(left);
    const auto entry = in.get<Entry>();
    entries_.push_back({respondents[entry.respondent], codes[entry.trait], entry.value});
  }
}

}  // namespace mmnl
