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

// One respondent among many who gave most of the rows.
void remark_on_respondents(const Summary& summary, const Counts& counts, std::vector<Remark>& remarks);

// Islands, and items that never lost or never won.
void remark_on_items(const Names& items, const Islands& islands, const OneSidedItems& one_sided,
                     std::vector<Remark>& remarks);

// Components that are empty, duplicates or answer at random, and a fit that did not converge.
void remark_on_components(const Model& model, std::vector<Remark>& remarks);

// Components that could not keep the numbers they had in `previous`.
void remark_on_numbers(const Model& model, const Summary& summary, const std::optional<Model>& previous,
                       std::vector<Remark>& remarks);

// Such as "2 with a NULL or blank argument, 1 with zero times".
std::string skip_reasons(const Tally& tally);

}  // namespace mmnl
