// Rows with attributes, from their arrival to the panel that a fit reads.

#include <gtest/gtest.h>

#include "attributes/standardise.h"
#include "attributes/tasks.h"
#include "chunks/fit_table.h"
#include "model/coefficients.h"
#include "summary/summary_format.h"
#include "support/offers.h"
#include "support/scoped_host.h"
#include "support/shuffled_table.h"

namespace mmnl::test {
namespace {

std::string bytes_of_summary(const Summary& summary) {
  std::string bytes;
  write_summary(summary, allocate_in(bytes));
  return bytes;
}

TEST(Attributes, ThreadsAndOrderChangeNoBit) {
  Random random(1);
  std::vector<Offer> offers = random_offers(2500, random);
  const Summary stored = summarise_offers(offers);
  const Summary standardised = standardise(stored);
  ASSERT_EQ(standardised.design.item_attributes.size(), 1);
  std::shuffle(offers.begin(), offers.end(), random);
  const ScopedHost scope(3);
  EXPECT_TRUE(summarise_offers(offers) == stored);
  EXPECT_TRUE(verify_summary(bytes_of_summary(stored)) == stored);
  EXPECT_TRUE(standardise(stored) == standardised);
}

// The table is large enough to be searched on a sample.
TEST(Attributes, ATableGivesTheModelOfItsRows) {
  Random random(2);
  const std::vector<Offer> offers = random_offers(6000, random);
  ShuffledTable table;
  for (int64_t bucket = 0; bucket < 4; ++bucket) {
    std::vector<Offer> own;
    std::copy_if(offers.begin(), offers.end(), std::back_inserter(own),
                 [&](const Offer& offer) { return offer.person % 4 == bucket; });
    table.add(summarise_offers(own));
  }
  FitOptions options;
  options.components = 2;
  options.prior = 0.5;
  const Model whole = fit_model(standardise(summarise_offers(offers)), options).model;
  const Model by_chunks = fit_table(table, options).model;
  ASSERT_EQ(by_chunks.mixture.coefficients.size(), whole.mixture.coefficients.size());
  for (size_t k = 0; k < 2; ++k) {
    const Word price = checked_per(whole, "price");
    EXPECT_NEAR(whole.mixture.coefficients[2 * price + k], k == 0 ? -1 : 0, 0.05);
    EXPECT_NEAR(by_chunks.mixture.coefficients[2 * price + k], whole.mixture.coefficients[2 * price + k],
                1e-3);
    EXPECT_NEAR(by_chunks.mixture.shares[k], whole.mixture.shares[k], 1e-3);
    EXPECT_NEAR(by_chunks.mixture.trait_effects[k], whole.mixture.trait_effects[k], 1e-3);
    for (size_t item = 0; item < whole.items.size(); ++item)
      EXPECT_NEAR(by_chunks.mixture.utility(item, k), whole.mixture.utility(item, k), 5e-3);
  }
}

TEST(Attributes, UnsoundSummariesAreRefused) {
  Random random(3);
  const Summary sound = summarise_offers(random_offers(2, random));
  const Row first(sound.panel.words.data());
  const size_t start = first.answer_length();
  const size_t values = first.attributes().values_of(0) - first.words();
  const size_t origins = start + first.attributes().length();
  const std::vector<std::function<void(Summary&)>> faults{
      [&](Summary& s) { s.panel.words[0] &= ~Row::kHasOrigins; },
      [&](Summary& s) { s.panel.words[start] = 400; },
      [&](Summary& s) { s.panel.words[start + 1] = UINT32_MAX; },
      [&](Summary& s) { s.panel.words[start + 2] = 99; },
      [&](Summary& s) { s.panel.words[start + 2] = 0; },  // a level as a number
      [&](Summary& s) { s.panel.words[values] = std::bit_cast<Word>(NAN); },
      [&](Summary& s) { s.panel.words[origins - 1] = 99; },
      [&](Summary& s) { s.panel.words[origins + 1] = UINT32_MAX; },
      [&](Summary& s) { std::swap(s.design.features[0], s.design.features[1]); },
      [&](Summary& s) { s.design.features[0].level.reset(); },
      [&](Summary& s) { s.design.features[0].spread = 2; },
      [&](Summary& s) { s.design.features.clear(); },
      [&](Summary& s) { s.trait_values.pop_back(); },
      [&](Summary& s) { s.trait_values[0] = NAN; }};
  ASSERT_TRUE(verify_summary(bytes_of_summary(sound)) == sound);
  for (size_t index = 0; index < faults.size(); ++index) {
    Summary summary = sound;
    faults[index](summary);
    EXPECT_EQ(fault_of([&] { verify_summary(bytes_of_summary(summary)); }), Fault::bad_binary) << index;
  }
}

}  // namespace
}  // namespace mmnl::test
