#include "summary/feature_table.h"

#include <numeric>

namespace mmnl {

Code FeatureTable::code_of(std::string_view name, std::optional<std::string_view> level) {
  if (!level) return intern(name);
  key_.assign(name).append(1, '\0').append(*level);
  return intern(key_);
}

Code FeatureTable::intern(std::string_view key) {
  const Code code = keys_.intern(key);
  if (code < kMaxFeatures) [[likely]]
    return code;
  // The last to arrive need not be the one at fault.
  Features all;
  for (Code own = 0; own < size(); ++own) all.push_back(feature(own));
  std::sort(all.begin(), all.end(), comes_before);
  const std::vector<Attribute> attributes = attributes_of(all);
  const auto largest = std::max_element(attributes.begin(), attributes.end(),
                                        [](Attribute a, Attribute b) { return a.count < b.count; });
  check_features(all, noun_);
  refuse_many_features(all[largest->first].name, noun_);
}

Feature FeatureTable::feature(Code code) const {
  const std::string_view key = keys_[code];
  const size_t end = key.find('\0');
  Feature found{std::string(key.substr(0, end)), {}};
  if (end != std::string_view::npos) found.level = key.substr(end + 1);
  return found;
}

SortedFeatures FeatureTable::sorted(std::span<const char> used) const {
  std::vector<std::pair<Feature, Code>> order;
  for (Code code = 0; code < size(); ++code) {
    if (used.empty() || used[code] != 0) order.emplace_back(feature(code), code);
  }
  std::sort(order.begin(), order.end(),
            [](const auto& a, const auto& b) { return comes_before(a.first, b.first); });
  SortedFeatures result{{}, std::vector<Word>(size(), kNoFeature)};
  for (auto& [own, code] : order) {
    result.numbers[code] = static_cast<Word>(result.features.size());
    result.features.push_back(std::move(own));
  }
  check_features(result.features, noun_);
  return result;
}

std::vector<Code> FeatureTable::absorb(ByteReader& in) {
  std::vector<Code> codes(in.get<uint64_t>());
  for (Code& code : codes) {
    const Bytes key = in.take(in.get<uint32_t>());
    code = intern({key.data(), key.size()});
  }
  return codes;
}

}  // namespace mmnl
