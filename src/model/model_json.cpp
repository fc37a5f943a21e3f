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
          {"design_effect", report.design_effect}};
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
  return report;
}

// What is already normalised, but for rounding, keeps its bits.
Mixture mixture_from_json(const Json& root, size_t items) {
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
    for (int pass = 0; pass < 2; ++pass) {
      const double mean = mean_utility(mixture, k);
      if (std::abs(mean) <= kCentreMargin) break;
      for (size_t item = 0; item < items; ++item) mixture.utility(item, k) -= mean;
    }
  }
  return mixture;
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
  if (model.report) text += R"(,"fit":)" + text.dump(report_to_json(*model.report));
  text += "}";
}

}  // namespace

std::string model_to_json(const Model& model, Charset charset) {
  require_memory(static_cast<double>(60 * model.items.size() * (model.mixture.components() + 2)),
                 "writing the model's JSON");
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
  model.mixture = mixture_from_json(root, model.items.size());
  if (root.contains("islands")) {
    for (const Json& island : as_list(root["islands"], "islands")) {
      model.islands.push_back(
          static_cast<uint32_t>(std::min<uint64_t>(as_count(island, "islands") - 1, UINT32_MAX)));
    }
  } else {
    model.islands.resize(model.items.size());
  }
  if (root.contains("appearances")) model.appearances = as_numbers(root["appearances"], "appearances");
  if (root.contains("fit")) model.report = report_from_json(root["fit"]);
  verify_model(model, Fault::bad_text);
  return model;
}

}  // namespace mmnl
