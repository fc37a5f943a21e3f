#include "model/model_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/host.h"
#include "model/model_format.h"

namespace mmnl {
namespace {

using Json = nlohmann::json;

[[noreturn]] void reject(std::string_view problem) {
  throw Error(
      Fault::bad_text, concat("invalid mmnl_model: ", problem),
      R"(A model is JSON like {"items": ["a", "b"], "shares": [0.6, 0.4], "utilities": [[1, -1], [0, 2]]}.)");
}

// Hands a model's text on in pieces.
struct JsonText {
  std::function<void(std::string_view)> take;
  Charset charset;

  void operator+=(std::string_view piece) const { take(piece); }
  // Any text of the user's must go through this.
  [[nodiscard]] std::string dump(const Json& value) const {
    return value.dump(-1, ' ', charset == Charset::ascii);
  }
};

// Dumps a list piece by piece, so that a large model needs no tree in memory and can be cancelled.
template <class Element>
void append_list(const JsonText& text, size_t count, const Element& element) {
  constexpr size_t kPiece = 4096;
  text += "[";
  for (size_t first = 0; first < count; first += kPiece) {
    poll();
    Json piece = Json::array();
    for (size_t index = first; index < std::min(count, first + kPiece); ++index)
      piece.push_back(element(index));
    const std::string dumped = text.dump(piece);
    if (first > 0) text += ",";
    text += std::string_view(dumped).substr(1, dumped.size() - 2);
  }
  text += "]";
}

Json learned_to_json(const std::optional<Hyperparameters>& learned) {
  if (!learned) return {};
  return {{"precision", learned->precision},
          {"deviation_precision", learned->deviation_precision},
          {"neighbours", learned->neighbours},
          {"popularity", learned->popularity},
          {"curvature", learned->curvature}};
}

Json report_to_json(const FitReport& report) {
  return {{"respondents", report.respondents},
          {"rows_used", report.rows_used},
          {"rows_skipped", report.rows_skipped},
          {"log_likelihood", report.log_likelihood ? Json(*report.log_likelihood) : Json()},
          {"prior", report.prior},
          {"converged", report.converged},
          {"iterations", report.iterations},
          {"method", report.method},
          {"start", report.start},
          {"design_effect", report.design_effect},
          {"learned_prior", learned_to_json(report.learned)}};
}

const Json& member(const Json& object, const char* key) {
  if (!object.is_object() || !object.contains(key)) reject(concat(quoted_id(key), " is missing"));
  return object[key];
}

const Json& as_list(const Json& value, const char* key) {
  if (!value.is_array())
    reject(concat(quoted_id(key), " must hold a list, not a value of type ", value.type_name()));
  return value;
}

double as_number(const Json& value, const char* key) {
  if (!value.is_number())
    reject(concat(quoted_id(key), " must hold numbers, not a value of type ", value.type_name()));
  return value.get<double>() + 0.0;  // jsonb has no -0
}

uint64_t as_count(const Json& value, const char* key) {
  if (!value.is_number_unsigned()) reject(concat(quoted_id(key), " must hold whole numbers"));
  return value.get<uint64_t>();
}

std::string as_text(const Json& value, const char* key) {
  if (value.is_number_integer()) return value.dump();
  if (!value.is_string())
    reject(concat(quoted_id(key), " must hold text, not a value of type ", value.type_name()));
  auto text = value.get<std::string>();
  if (text.find('\0') != std::string::npos)
    reject(concat(quoted_id(key), " cannot hold the character \\u0000"));
  return text;
}

std::vector<double> as_numbers(const Json& list, const char* key) {
  std::vector<double> numbers;
  for (const Json& value : as_list(list, key)) numbers.push_back(as_number(value, key));
  return numbers;
}

std::optional<Hyperparameters> learned_from_json(const Json& owner) {
  if (!owner.contains("learned_prior") || owner["learned_prior"].is_null()) return std::nullopt;
  const auto read = [&](const char* key) { return as_number(member(owner["learned_prior"], key), key); };
  return Hyperparameters{read("precision"), read("deviation_precision"), read("neighbours"),
                         read("popularity"), read("curvature")};
}

FitReport report_from_json(const Json& fit) {
  const auto read = [&](const auto& convert, const char* key) { return convert(member(fit, key), key); };
  FitReport report;
  report.respondents = read(as_number, "respondents");
  report.rows_used = read(as_count, "rows_used");
  report.rows_skipped = read(as_count, "rows_skipped");
  if (!member(fit, "log_likelihood").is_null()) report.log_likelihood = read(as_number, "log_likelihood");
  report.prior = read(as_number, "prior");
  report.converged = member(fit, "converged") == true;
  report.iterations = read(as_count, "iterations");
  report.method = read(as_text, "method");
  report.start = read(as_text, "start");
  if (fit.contains("design_effect")) report.design_effect = read(as_number, "design_effect");
  report.learned = learned_from_json(fit);
  return report;
}

// What is already normalised, but for rounding, keeps its bits.
Mixture mixture_from_json(const Json& root, size_t items, bool is_centred) {
  Mixture mixture;
  mixture.shares = as_numbers(member(root, "shares"), "shares");
  const double total = std::accumulate(mixture.shares.begin(), mixture.shares.end(), 0.0);
  // Shares typed to two digits may miss 1 by a little.
  if (std::abs(total - 1) > kShareMargin && std::abs(total - 1) < 0.0101) mixture.normalise_shares();

  const Json& lists = as_list(member(root, "utilities"), "utilities");
  if (lists.size() != mixture.components()) {
    reject(concat("it has ", counted(mixture.components(), "share"), " but ", counted(lists.size(), "list"),
                  " of utilities"));
  }
  for (const Json& list : lists) {
    if (as_list(list, "utilities").size() == items) continue;
    reject(concat("it has ", counted(items, "item"), " but a list of utilities of length ", list.size()));
  }
  mixture.utilities.resize(items * mixture.components());
  for (size_t k = 0; k < mixture.components(); ++k) {
    poll();
    const std::vector<double> utilities = as_numbers(lists[k], "utilities");
    for (size_t item = 0; item < items; ++item) mixture.utility(item, k) = utilities[item];
    // Far from 0 the mean is rounded, and a second pass takes out what that left.
    for (int pass = 0; pass < 2 && is_centred; ++pass) {
      const double mean = mean_utility(mixture, k);
      if (std::abs(mean) <= kCentreMargin) break;
      for (size_t item = 0; item < items; ++item) mixture.utility(item, k) -= mean;
    }
  }
  return mixture;
}

Feature feature_from_json(const Json& entry) {
  Feature feature{as_text(member(entry, "name"), "name"), {}};
  if (entry.contains("level")) feature.level = as_text(entry["level"], "level");
  if (entry.contains("centre")) feature.centre = as_number(entry["centre"], "centre");
  if (entry.contains("spread")) feature.spread = as_number(entry["spread"], "spread");
  feature.is_measurable = !entry.contains("measurable") || entry["measurable"] != false;
  return feature;
}

// They may come in any order.
Features features_from_json(const Json& root, const char* key, size_t components,
                            std::vector<double>& coefficients) {
  if (!root.contains(key)) return {};
  if (as_list(root[key], key).size() > kMaxFeatures) reject("it has too many attributes");
  std::vector<std::pair<Feature, std::vector<double>>> entries;
  for (const Json& entry : root[key]) {
    poll();
    entries.emplace_back(feature_from_json(entry), as_numbers(member(entry, "coefficients"), "coefficients"));
    if (entries.back().second.size() != components)
      reject(concat(quoted_id(entries.back().first.name), " needs one coefficient for each share"));
  }
  std::ranges::sort(entries, [](const auto& a, const auto& b) { return comes_before(a.first, b.first); });
  Features features;
  for (const auto& [feature, own] : entries) {
    features.push_back(feature);
    coefficients.insert(coefficients.end(), own.begin(), own.end());
  }
  return features;
}

ItemAttribute item_attribute_from_json(const Features& features, const std::string& name, const Json& list) {
  constexpr const char* kKey = "item_attributes";
  const Attribute attribute = find_attribute(features, name);
  if (attribute.count == 0) reject(concat(quoted_id(kKey), " names an unknown attribute"));
  ItemAttribute own{attribute.first, {}};
  for (const Json& value : as_list(list, kKey)) {
    poll_at(own.values.size());
    if (value.is_null()) {
      own.values.push_back(kUnknown);
    } else {
      own.values.push_back(features[attribute.first].level
                               ? find_level(features, attribute, as_text(value, kKey))
                               : as_number(value, kKey));
    }
  }
  return own;
}

void design_from_json(const Json& root, Model& model) {
  Design& design = model.design;
  Mixture& mixture = model.mixture;
  design.features = features_from_json(root, "attributes", mixture.components(), mixture.coefficients);
  design.traits = features_from_json(root, "traits", mixture.components(), mixture.trait_effects);
  if (!design.traits.empty()) {
    model.central_shares = root.contains("central_shares")
                               ? as_numbers(root["central_shares"], "central_shares")
                               : mixture.shares;
  }
  if (!root.contains("item_attributes")) return;
  for (const auto& [name, list] : root["item_attributes"].items())
    design.item_attributes.push_back(item_attribute_from_json(design.features, name, list));
}

// Each list has the items, and then the attributes in the order in which they were written.
Spread spread_from_json(const Json& root, const Model& model) {
  const Features& features = model.design.features;
  const size_t items = model.items.size();
  std::vector<size_t> terms(items + features.size());
  std::iota(terms.begin(), terms.end(), 0);
  for (size_t place = 0; place < features.size(); ++place) {
    const auto found =
        std::ranges::lower_bound(features, feature_from_json(root["attributes"][place]), comes_before);
    terms[items + place] = items + (found - features.begin());
  }
  const auto read = [&](const Json& list, const char* key, const auto& put) {
    poll();
    if (as_list(list, key).size() != terms.size())
      reject(concat(quoted_id(key), " needs a number for each item and then each attribute, ", terms.size(),
                    " in all"));
    for (size_t place = 0; place < terms.size(); ++place) put(terms[place], as_number(list[place], key));
  };
  const Json& covariance = root["covariance"];
  const bool has_own = covariance.contains("own_variances");
  const Json none = Json::array();
  const Json& directions = has_own && !covariance.contains("directions")
                               ? none
                               : as_list(member(covariance, "directions"), "directions");
  if (directions.size() > kMostFullTerms) reject(concat("it has more than ", kMostFullTerms, " directions"));
  require_memory(static_cast<double>(terms.size() * (directions.size() + 2) * sizeof(double)),
                 "reading the model's JSON");
  Spread spread(terms.size(), std::max<size_t>(1, directions.size()));
  for (size_t row = 0; row < directions.size(); ++row)
    read(directions[row], "directions", [&](size_t term, double value) { spread.of(term)[row] = value; });
  if (has_own || terms.size() > kMostFullTerms) spread.own_variances.resize(terms.size());
  if (has_own)
    read(covariance["own_variances"], "own_variances",
         [&](size_t term, double value) { spread.own_variances[term] = value; });
  return spread;
}

// Hands the text to the parser, polling as it goes.
class PollingIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  explicit PollingIterator(const char* place) : place_(place) {}
  reference operator*() const { return *place_; }
  PollingIterator& operator++() {
    poll_at(reinterpret_cast<uintptr_t>(++place_));
    return *this;
  }
  bool operator==(const PollingIterator&) const = default;

 private:
  const char* place_;
};

Json parse(std::string_view text) {
  const auto values =
      std::count_if(text.begin(), text.end(), [](char c) { return c == ',' || c == '[' || c == ':'; });
  require_memory(static_cast<double>(2 * text.size() + 100 * values), "reading the model's JSON");
  try {
    return Json::parse(PollingIterator(text.data()), PollingIterator(text.data() + text.size()));
  } catch (const Json::parse_error& error) {
    reject(concat("it stops being JSON at byte ", error.byte));
  } catch (const Json::out_of_range&) {
    reject("a number is too large");
  }
}

void append_features(const JsonText& text, const Features& features,
                     const std::vector<double>& coefficients) {
  const size_t components = coefficients.size() / features.size();
  append_list(text, features.size(), [&](size_t index) {
    const Feature& feature = features[index];
    Json entry{{"name", feature.name},
               {"centre", feature.centre},
               {"spread", feature.spread},
               {"coefficients", std::span(coefficients).subspan(index * components, components)}};
    if (feature.level) entry["level"] = *feature.level;
    if (!feature.is_measurable) entry["measurable"] = false;
    return entry;
  });
}

void write_design(const Model& model, const JsonText& text) {
  const Design& design = model.design;
  if (model.counts_from_null) text += R"(,"counts_from_null":true)";
  if (!design.features.empty()) {
    text += R"(,"attributes":)";
    append_features(text, design.features, model.mixture.coefficients);
  }
  for (const ItemAttribute& own : design.item_attributes) {
    const Feature& first = design.features[own.feature];
    text += &own == design.item_attributes.data() ? R"(,"item_attributes":{)" : ",";
    text += text.dump(first.name) + ":";
    append_list(text, own.values.size(), [&](size_t item) {
      const double value = own.values[item];
      if (value == kUnknown) return Json();
      return first.level ? Json(design.features[static_cast<size_t>(value)].level.value_or("")) : Json(value);
    });
  }
  if (!design.item_attributes.empty()) text += "}";
  if (design.traits.empty()) return;
  text += R"(,"central_shares":)" + Json(model.central_shares).dump() + R"(,"traits":)";
  append_features(text, design.traits, model.mixture.trait_effects);
}

void write_spread(const Spread& spread, const JsonText& text) {
  text += R"(,"covariance":{"directions":[)";
  for (size_t row = 0; row < spread.directions; ++row) {
    if (row > 0) text += ",";
    append_list(text, spread.terms(), [&](size_t term) { return spread.of(term)[row]; });
  }
  text += "]";
  if (!spread.is_full()) {
    text += R"(,"own_variances":)";
    append_list(text, spread.terms(), [&](size_t term) { return spread.own_variances[term]; });
  }
  text += "}";
}

void write_json(const Model& model, const JsonText& text) {
  const Mixture& mixture = model.mixture;
  const size_t items = model.items.size();
  text += concat(R"({"format":)", kModelFormat.version, R"(,"items":)");
  append_list(text, items, [&](size_t item) { return model.items[item]; });
  text += R"(,"shares":)" + Json(mixture.shares).dump() + R"(,"utilities":[)";
  for (size_t k = 0; k < mixture.components(); ++k) {
    if (k > 0) text += ",";
    append_list(text, items, [&](size_t item) { return mixture.utility(item, k); });
  }
  text += "]";
  if (model.island_count() > 1) {
    text += R"(,"islands":)";
    append_list(text, items, [&](size_t item) { return model.islands[item] + 1; });
  }
  if (!model.appearances.empty()) {
    text += R"(,"appearances":)";
    append_list(text, items, [&](size_t item) { return model.appearances[item]; });
  }
  if (model.draw_rate > 0) text += R"(,"draw_rate":)" + Json(model.draw_rate).dump();
  write_design(model, text);
  if (model.spread) write_spread(*model.spread, text);
  if (model.decisive) {
    for (const auto& [key, values] : {std::pair(R"(,"decisive":{"utilities":)", &model.decisive->utilities),
                                      std::pair(R"(,"coefficients":)", &model.decisive->coefficients)}) {
      text += key;
      append_list(text, values->size(), [own = values](size_t cell) { return (*own)[cell]; });
    }
    text += R"(,"learned_prior":)" + learned_to_json(model.decisive->learned).dump() + "}";
  }
  if (model.report) text += R"(,"fit":)" + text.dump(report_to_json(*model.report));
  text += "}";
}

}  // namespace

std::string model_to_json(const Model& model, Charset charset) {
  const size_t lists = model.mixture.components() + 2 + (model.spread ? model.spread->directions + 1 : 0);
  require_memory(static_cast<double>(60 * model.items.size() * lists), "writing the model's JSON");
  std::string json;
  write_json(model, {[&](std::string_view piece) { json += piece; }, charset});
  return json;
}

size_t dumped_bytes(const Model& model) {
  size_t bytes = 0;
  const auto count = [&](std::string_view piece) {
    bytes += piece.size() + std::count(piece.begin(), piece.end(), '\\');
  };
  write_json(model, {count, Charset::ascii});
  return bytes;
}

Model model_from_json(std::string_view text) {
  const Json root = parse(text);
  const uint64_t version =
      root.contains("format") ? as_count(root["format"], "format") : kModelFormat.version;
  if (version < kModelFormat.oldest || version > kModelFormat.version)
    reject("it has " + unreadable_version(kModelFormat, version));
  Model model;
  for (const Json& item : as_list(member(root, "items"), "items")) {
    poll_at(model.items.size());
    model.items.push_back(as_text(item, "items"));
  }
  model.counts_from_null = root.contains("counts_from_null") && root["counts_from_null"] == true;
  model.mixture = mixture_from_json(root, model.items.size(), !model.counts_from_null);
  design_from_json(root, model);
  if (root.contains("covariance")) model.spread = spread_from_json(root, model);
  if (root.contains("islands")) {
    for (const Json& island : as_list(root["islands"], "islands")) {
      model.islands.push_back(
          static_cast<uint32_t>(std::min<uint64_t>(as_count(island, "islands") - 1, UINT32_MAX)));
    }
  } else {
    model.islands.resize(model.items.size());
  }
  if (root.contains("appearances")) model.appearances = as_numbers(root["appearances"], "appearances");
  if (root.contains("decisive")) {
    const auto read = [&](const char* key) { return as_numbers(member(root["decisive"], key), key); };
    model.decisive = {read("utilities"), read("coefficients"), learned_from_json(root["decisive"])};
  }
  if (root.contains("draw_rate")) model.draw_rate = as_number(root["draw_rate"], "draw_rate");
  if (root.contains("fit")) model.report = report_from_json(root["fit"]);
  verify_model(model, Fault::bad_text);
  return model;
}

}  // namespace mmnl
