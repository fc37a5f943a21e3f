// Stored values come back exactly, and damaged ones are refused.

#include <gtest/gtest.h>

#include <cmath>

#include "base/limits.h"
#include "model/model_format.h"
#include "model/model_json.h"
#include "summary/summary_format.h"
#include "support/answers.h"
#include "support/scoped_host.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

template <class Value>
std::string stored_form(const Value& value, void (*write)(const Value&, const Allocate&)) {
  std::string bytes;
  write(value, [&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  return bytes;
}

Model random_stored_model(size_t items, size_t components, Random& random) {
  Model model{{}, random_mixture(items, components, random, 30), {}, {}, {}};
  for (size_t item = 0; item < items; ++item) {
    model.items.push_back(concat(item % 2 == 0 ? "\"é\\\n" : "", item));
    model.islands.push_back(item % 2);
    model.appearances.push_back(std::ldexp(draw_uniform(random), static_cast<int>(item % 200) - 100));
  }
  model.report = FitReport{12.5, 100, 3, -draw_uniform(random), 1e-4, true, 17, "likelihood", "random", 1.25};
  return model;
}

// Any flipped bit, any cut and any addition.
template <class Verify>
void expect_damage_refused(const std::string& bytes, const Verify& verify) {
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string flipped = bytes;
    flipped[place] = static_cast<char>(flipped[place] ^ 1 << place % 8);
    ASSERT_EQ(fault_of([&] { verify(flipped); }), Fault::bad_binary) << place;
    ASSERT_EQ(fault_of([&] { verify(Bytes(bytes).first(place)); }), Fault::bad_binary) << place;
  }
  EXPECT_EQ(fault_of([&] { verify(bytes + '\0'); }), Fault::bad_binary);
}

TEST(SummaryFormat, RoundTripsExactly) {
  Random random(1);
  for (const size_t rows : {0, 1, 80, 30'000}) {  // the last takes several blocks
    for (const double times : {1.0, 0.1}) {
      const Summary summary =
          summarise(random_answers({.rows = rows, .respondents = 1000, .times = {1, times}}, random));
      const std::string bytes = stored_form(summary, write_summary);
      const ScopedHost scope(3);
      EXPECT_TRUE(verify_summary(bytes) == summary);
      EXPECT_TRUE(stored_form(summary, write_summary) == bytes);
    }
  }
}

TEST(SummaryFormat, KeepsItemNumbersPastSixteenBits) {
  Answer answer{Answer::Kind::ranking, {}};
  for (Item item = 70'000; item-- > 0;) answer.shown.push_back(item);
  const Summary summary = summarise({&answer, 1});
  EXPECT_TRUE(verify_summary(stored_form(summary, write_summary)) == summary);
}

TEST(SummaryFormat, RowCountsNeverWrap) {
  Tally tally{.used = 1, .skipped_null = 1, .skipped_self_pair = 1};
  for (int doubling = 0; doubling < 70; ++doubling) tally += tally;
  EXPECT_EQ(tally.used, Tally::kMaxCount);
  EXPECT_LE(tally.skipped(), INT64_MAX);
  EXPECT_TRUE(tally.is_in_range());
}

TEST(SummaryFormat, RefusesDamage) {
  Random random(2);
  expect_damage_refused(stored_form(summarise(random_answers({.rows = 20}, random)), write_summary),
                        verify_summary);
}

// A checksum does not help against a value that was made wrong.
TEST(SummaryFormat, RefusesUnsoundContents) {
  using Kind = Answer::Kind;
  const Summary sound =
      summarise({{{Kind::top_k, {0, 1, 2, 3}, 2, {}, 1}, {Kind::rated, {0, 1, 2}, 0, {1, 1, 0}}}});
  ASSERT_EQ(sound.panel.starts, (Buffer<uint32_t>{0, 6, 13}));
  const std::vector<void (*)(Summary&)> faults{
      [](Summary& s) { s.panel.words[0] |= Row::kFormMask; },
      [](Summary& s) { s.panel.words[0] |= Row::kHasTimes; },
      [](Summary& s) { s.panel.words[0] = Row::make_header(Form::ranking, 1000); },
      [](Summary& s) { s.panel.words[1] = 4; },   // an unknown item
      [](Summary& s) { s.panel.words[1] = 1; },   // a repeated one
      [](Summary& s) { s.panel.words[5] = 4; },   // too many picks
      [](Summary& s) { s.panel.words[10] = 9; },  // too many tiers
      [](Summary& s) { s.panel.words[11] = 3; },  // too large a tier
      [](Summary& s) { s.panel.starts[1] = 99; },
      [](Summary& s) { s.panel.weights[0] = NAN; },
      [](Summary& s) { s.panel.weights[1] = 0; },
      [](Summary& s) { s.items.push_back("3"); },
      [](Summary& s) { s.items.push_back("in no row"); },
      [](Summary& s) { s.respondents.push_back("1"); },
      [](Summary& s) { s.tally.skipped_null = INT64_MAX; },
      [](Summary& s) { s.has_ratings = true; }};
  for (size_t index = 0; index < faults.size(); ++index) {
    Summary summary = sound;
    faults[index](summary);
    EXPECT_EQ(fault_of([&] { verify_summary(stored_form(summary, write_summary)); }), Fault::bad_binary)
        << index;
  }
}

TEST(ModelFormat, RoundTripsExactlyAsBytesAndAsJson) {
  Random random(3);
  for (const size_t items : {2, 7, 5000}) {
    for (const size_t components : {1, 3}) {
      Model model = random_stored_model(items, components, random);
      if (items == 7) {
        model.report.reset();
        model.appearances.clear();
      }
      EXPECT_TRUE(verify_stored_model(stored_form(model, write_model)) == model);
      EXPECT_TRUE(model_from_json(model_to_json(model)) == model);
    }
  }
}

TEST(ModelFormat, CentresUtilitiesFarFromZero) {
  const Model model = model_from_json(
      R"({"items": [1, 2, 3], "shares": [1], "utilities": [[1e17, 100000000000000016.0, 100000000000000016.0]]})");
  EXPECT_NEAR(model.mixture.utility(0, 0), -32.0 / 3, 1e-12);
  EXPECT_TRUE(model_from_json(model_to_json(model)) == model);
}

TEST(ModelFormat, RefusesDamage) {
  Random random(4);
  const Model model = random_stored_model(5, 2, random);
  expect_damage_refused(stored_form(model, write_model), verify_stored_model);
  const std::string json = model_to_json(model);
  for (size_t size = 0; size < json.size(); ++size) {
    ASSERT_EQ(fault_of([&] { model_from_json(json.substr(0, size)); }), Fault::bad_text) << size;
  }
}

TEST(ModelFormat, RefusesUnsoundContents) {
  const std::vector<void (*)(Model&)> faults{[](Model& m) { m.mixture.shares = {}; },
                                             [](Model& m) {
                                               m.mixture.shares = {0.5, 0.6};
                                             },
                                             [](Model& m) {
                                               m.mixture.shares = {1.5, -0.5};
                                             },
                                             [](Model& m) { m.mixture.utilities.pop_back(); },
                                             [](Model& m) { m.mixture.utilities[0] = NAN; },
                                             [](Model& m) { m.mixture.utilities[0] = kMaxUtility + 1; },
                                             [](Model& m) { m.mixture.utilities[0] += 1e-6; },
                                             [](Model& m) { m.mixture.shares[0] += 1e-10; },
                                             [](Model& m) { m.islands = {}; },
                                             [](Model& m) { m.islands[0] = UINT32_MAX; },
                                             [](Model& m) { m.appearances.pop_back(); },
                                             [](Model& m) { m.items = {}; },
                                             [](Model& m) { m.report->respondents = 0; },
                                             [](Model& m) { m.report->log_likelihood = INFINITY; }};
  Random random(5);
  for (size_t index = 0; index < faults.size(); ++index) {
    Model model = random_stored_model(5, 2, random);
    faults[index](model);
    EXPECT_EQ(fault_of([&] { verify_stored_model(stored_form(model, write_model)); }), Fault::bad_binary)
        << index;
  }
}

}  // namespace
}  // namespace mmnl::test
