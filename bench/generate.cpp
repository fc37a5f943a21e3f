// Makes a benchmark's data, and the optimum to compare its fit with.
// Usage: generate rows|held-out|reference pairs|rankings|matches|choices
//                 ITEMS COMPONENTS RESPONDENTS ROWS_EACH SHOWN
//
// Utilities are N(0, 1). Choices have Zipf exposure, and a fifth of the matches are draws. `rows` prints the
// rows shuffled, as CSV; `held-out` prints those of other respondents. `reference` prints the plain
// optimiser's result from the truth, as its objective, a tab and a model.

#include <algorithm>
#include <iostream>

#include "fit/fit.h"
#include "model/model_json.h"
#include "support/reference_optimiser.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

std::vector<double> zipf_exposure(size_t items, Random& random) {
  std::vector<double> exposure(items);
  for (size_t item = 0; item < items; ++item) exposure[item] = 1 / static_cast<double>(item + 1);
  std::shuffle(exposure.begin(), exposure.end(), random);
  return exposure;
}

Panel with_draws(const Panel& pairs, Random& random) {
  Panel panel;
  panel.items = pairs.items;
  for (size_t person = 0; person < pairs.persons(); ++person) {
    std::vector<Word> words(pairs.words_of(person).begin(), pairs.words_of(person).end());
    if (draw_uniform(random) < 0.2) {
      const double half = 0.5;
      words = {Row::make_header(Form::match, 2), words[1], words[2], 0, 0};
      std::memcpy(&words[3], &half, sizeof half);
    }
    panel.add_person(words, 1);
  }
  return panel;
}

void print_list(const std::vector<Item>& items) {
  std::cout << "\"{";
  for (size_t place = 0; place < items.size(); ++place) std::cout << (place == 0 ? "" : ",") << items[place];
  std::cout << "}\"\n";
}

void print_rows(const Panel& panel, std::string_view form, Random& random) {
  std::vector<std::pair<size_t, Row>> rows;
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) rows.emplace_back(person, row);
  }
  std::shuffle(rows.begin(), rows.end(), random);
  std::vector<Item> items;
  for (const auto& [person, row] : rows) {
    items.assign(row.items().begin(), row.items().end());
    const Item first = items[0];
    if (form == "matches" || form == "choices") std::shuffle(items.begin(), items.end(), random);
    if (form == "pairs") {
      std::cout << person << ',' << first << ',' << items[1] << '\n';
    } else if (form == "matches") {
      const char* outcome = row.form() == Form::match ? "0.5" : items[0] == first ? "1" : "0";
      std::cout << "model-" << items[0] << ",model-" << items[1] << ',' << outcome << '\n';
    } else {
      if (form == "choices") std::cout << person << ',' << first << ',';
      print_list(items);
    }
  }
}

void print_reference(const Panel& panel, const Mixture& truth, std::string_view form) {
  Model model;
  model.mixture = reference_optimum(panel, truth, kDefaultPrior, form == "choices" ? 1e-7 : 1e-11);
  for (size_t item = 0; item < panel.items; ++item)
    model.items.push_back(concat(form == "matches" ? "model-" : "", item));
  model.islands.resize(panel.items);
  std::cout << concat(reference_objective(panel, model.mixture, kDefaultPrior), '\t', model_to_json(model),
                      '\n');
}

void generate(const std::vector<std::string>& arguments) {
  const std::string& form = arguments.at(2);
  const auto number = [&](size_t index) { return std::stoul(arguments.at(index)); };
  Random random(20);
  const Mixture truth = random_mixture(number(3), number(4), random);
  Design design{number(5), number(6), number(7)};
  if (form == "choices") {
    design.form = Form::choice;
    design.exposure = zipf_exposure(truth.items(), random);
  }
  if (arguments[1] == "held-out") random.seed(21);
  Panel panel = simulate_panel(truth, design, random);
  if (form == "matches") panel = with_draws(panel, random);
  arguments[1] == "reference" ? print_reference(panel, truth, form) : print_rows(panel, form, random);
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    mmnl::test::generate({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "generate: " << error.what() << '\n';
    return 1;
  }
}
