#include "hierarchical/sweep.h"

#include "base/host.h"
#include "base/threads.h"

namespace mmnl {

size_t parts_of(const Panel& panel) {
  return std::clamp<size_t>(std::min(panel.persons(), panel.words.size() / 500) / 4, 1, 32);
}

PopulationSums sweep(const Panel& panel, const Parameters& means, const Normals& normals,
                     const Integral& integral, const VisitPlaced& visit) {
  const size_t components = means.components();
  std::vector<PopulationSums> parts(parts_of(panel));
  const auto first_of = [&](size_t part) -> size_t {
    if (part == parts.size()) return panel.persons();
    const size_t word = panel.words.size() * part / parts.size();
    return std::lower_bound(panel.starts.begin(), panel.starts.end(), word) - panel.starts.begin();
  };
  require_memory(static_cast<double>(panel.persons() * (components + 1) * sizeof(double)),
                 "listing every membership");
  Posteriors found{Buffer<double>(panel.persons() * components), Buffer<double>(panel.persons())};
  parallel_for(parts.size(), [&](size_t part) {
    const std::unique_ptr<Posterior> posterior = normals.posterior();
    Population<FourDoubles, false> population(panel, means, &found, parts[part]);
    std::vector<Deviation> deviations(components);
    LaneMemory memory;
    FourDoubles::V* slots = memory.hold<FourDoubles>(population.blocks());
    for (size_t person = first_of(part), last = first_of(part + 1); person < last; ++person) {
      const size_t site_length = posterior->meet(panel.words_of(person));
      std::fill_n(slots, population.blocks(), FourDoubles::V{});
      for (size_t k = 0; k < components; ++k) {
        poll();
        reinterpret_cast<double*>(slots)[k] = integral(*posterior, person, k, site_length);
        deviations[k] = posterior->deviation;
      }
      population.weigh(person, 1, slots);
      if (!visit) continue;
      visit({part,
             person + 1 == last,
             person,
             found.log_likelihoods[person],
             {&found.memberships[person * components], components},
             deviations});
    }
    population.finish();
  });
  PopulationSums total = parts[0];
  for (const PopulationSums& part : std::span(parts).subspan(1)) {
    total.log_likelihood += part.log_likelihood;
    for (size_t k = 0; k < components; ++k) total.members[k] += part.members[k];
    for (size_t cell = 0; cell < total.gradient.size(); ++cell) {
      total.gradient[cell] += part.gradient[cell];
      total.diagonal[cell] += part.diagonal[cell];
    }
  }
  return total;
}

}  // namespace mmnl
