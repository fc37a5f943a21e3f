#!/usr/bin/env bash
# Makes the reference utilities, with R and its survival package:
#   scripts/with-server test/reference/coxph.sh >test/reference/coxph.csv
# A ranking is a stratum in which items leave in their order, and those that were not picked are censored.
set -euo pipefail

psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --output /dev/null --file test/support/helpers.sql \
  --file test/reference/coxph_rows.sql --command '\copy (
    SELECT form, id, item, place, place <= picks AS picked, times
    FROM coxph_rows, unnest(ranked) WITH ORDINALITY r (item, place)) TO PSTDOUT CSV HEADER' |
  Rscript -e '
    library(survival)
    rows <- read.csv(file("stdin"))
    cat("form,item,utility\n")
    for (part in split(rows, rows[["form"]])) {
      fit <- coxph(Surv(place, picked == "t") ~ factor(item) + strata(id), part, weights = times, ties = "breslow",
                   control = coxph.control(eps = 1e-11))
      utility <- c(0, coef(fit))
      cat(sprintf("%s,%d,%.9f\n", part[1, "form"], seq_along(utility), utility - mean(utility)), sep = "")
    }'
