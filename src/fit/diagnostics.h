#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "model/model.h"
#include "summary/counts.h"

namespace mmnl {

// What a user should know about a fit. Each adds nothing for ordinary data.

// Rows that were skipped or mended, and ids that are blank or look alike.
void remark_on_rows(const Summary& summary, std::vector<Remark>& remarks);
Remark blank_respondent_warning();

// Islands, and items that never lost or never won.
void remark_on_items(const Names& items, const Islands& islands, const OneSidedItems& one_sided,
                     std::vector<Remark>& remarks);

// Components that are empty or duplicates, and a fit that did not converge.
void remark_on_components(const Model& model, std::vector<Remark>& remarks);

// Components that could not keep the numbers they had in `previous`.
void remark_on_numbers(const Model& model, const Summary& summary, const std::optional<Model>& previous,
                       std::vector<Remark>& remarks);

// Such as "2 with a NULL or blank argument, 1 with zero times".
std::string skip_reasons(const Tally& tally);

// Such as "component 2 is empty", or nothing.
std::string degenerate_components(const Mixture& mixture, double people);

}  // namespace mmnl
