#include "fit/components.h"

#include <algorithm>
#include <cmath>

#include "fit/diagnostics.h"
#include "fit/refusals.h"
#include "selection/echoes.h"
#include "selection/groups.h"

namespace mmnl {
namespace {

// Anonymous rows count people, and a count that is not whole is no count. Decay gives such numbers too, but
// for rows that are given once, those are below 1.
bool has_weights_as_counts(const Summary& summary) {
  const Panel& panel = summary.panel;
  const auto counts = std::span(panel.weights).subspan(panel.named);
  return std::ranges::any_of(counts, [](double count) { return count > 1 && count != std::floor(count); });
}

}  // namespace

std::string why_no_more(const Evidence& evidence) {
  if (const char* answer = lone_answer(evidence.counts)) {
    return concat("Every respondent gave ", answer,
                  ", and components show only in several answers from one person.");
  }
  return concat("The summary has only ", counted(most_components(evidence), "distinct respondent"), ".");
}

Choice choose_components(const Summary& summary, const Evidence& evidence) {
  const size_t most = std::min(most_components(evidence), kMostChosen);
  if (most == 1) return {1, why_no_more(evidence)};
  const Groups groups = find_groups(evidence, most);
  Choice choice{
      std::min(groups.count + groups.loners.size(), most_components(evidence)),
      groups.count == kMostChosen
          ? "That is the most that are tried."
          : "A component counts only if it would come out again, and is a group beyond personal variation."};
  const Echo echo = groups.count > 1 || groups.vary_by_degree ? find_echo(evidence.panel) : Echo::none;
  if (echo != Echo::none) {
    choice.remarks.push_back(
        {Remark::Level::warning,
         echo == Echo::repeated
             ? "every row of a respondent comes more than once, so components may be noise"
             : "no respondent's rows ever contradict each other, so components may be noise",
         echo == Echo::repeated ? "Rows that a join has doubled look like strong personal taste."
                                : "Rows that were split from one ranking look like strong personal taste.",
         "Give each answer once, and a ranking as one row. If these are separate answers, all is well."});
  } else if (groups.vary_by_degree) {
    choice.remarks.push_back({Remark::Level::notice,
                              groups.count == 1 ? "tastes differ by degree rather than in groups"
                                                : "tastes also differ by degree within the groups",
                              "More groups would predict no better than tastes that vary smoothly.",
                              "For each person's own taste, use method => 'hierarchical'."});
  }
  for (const size_t person : groups.loners) {
    choice.remarks.push_back(
        {Remark::Level::notice,
         concat("one component is for respondent ", quoted_id(summary.respondents[person]),
                ", who gave very many answers and is like no group"),
         {},
         "If that is a bot or a shared account, leave its rows out."});
  }
  if (choice.components > 1 && has_weights_as_counts(summary)) {
    choice.remarks.push_back(
        {Remark::Level::warning,
         "anonymous rows have times that are not whole, so these components may be noise",
         "times counts people. Survey weights passed as times make a few people's answers look like a "
         "group's.",
         "Give each row a respondent, and pass survey weights to mmnl_survey_weights."});
  }
  return choice;
}

Estimate estimate_chosen_number(const FitRows& rows,
                                const std::function<Estimate(size_t components)>& estimate,
                                std::vector<Remark>& remarks) {
  Choice choice = choose_components(rows.at_hand, rows.evidence_at_hand);
  for (;; --choice.components) {
    try {
      Estimate found = estimate(choice.components);
      remarks.push_back(
          {Remark::Level::notice, concat("chose ", counted(choice.components, "component"), " from the data"),
           choice.reason, "Pass components to set the number yourself. mmnl_compare shows the candidates."});
      remarks.insert(remarks.end(), choice.remarks.begin(), choice.remarks.end());
      return found;
    } catch (const Error& error) {
      // Too little memory stays an error, or the setting would choose the model.
      if (choice.components == 1 || error.fault() != Fault::unanswerable) throw;
      choice.reason = concat("More could not be fitted: ", error.what(), ".");
    }
  }
}

}  // namespace mmnl
