# Writes sandwich.csv and sandwich.json for test_clusters.py. Run: Rscript tests/defaults/sandwich.R
suppressMessages({library(sandwich); library(survey); library(jsonlite)})
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))

set.seed(1)
school <- rep(1:24, sample(4:24, 24, TRUE))
n <- length(school)
d <- data.frame(school, x = sample(0:3, n, TRUE))
d$whole <- as.integer(school %% 3 == 0)
d$mixed <- rbinom(n, 1, plogis(d$x / 2 - 1.5 + rnorm(24)[school]))
d$y <- round(d$x + rnorm(24)[school] + rnorm(n), 4)
write.csv(d, file.path(here, "sandwich.csv"), row.names = FALSE, quote = FALSE)

# What each school moves a mean by: with HC2 for the treated, and by the jackknife for the controls.
entry <- function(arm) {
  d$t <- d[[arm]]
  odds <- ave(d$t, d$x) / (1 - ave(d$t, d$x))
  d$w <- ifelse(d$t == 1, 1, odds)  # an exact match on x, with x as the prediction
  treated <- d[d$t == 1, ]
  controls <- d[d$t == 0, ]
  count <- length(unique(controls$school))
  of_controls <- lm(y - x ~ 1, controls, weights = w)
  matched <- svyglm(I(y - x) ~ t, svydesign(~school, weights = ~w, data = d))
  list(
    unmatched_se = sqrt(vcovCL(lm(y ~ t, d), ~school, type = "HC2")["t", "t"]),
    treated_variance = c(vcovCL(lm(y - x ~ 1, treated), ~school, type = "HC2")),
    control_variance = c(vcovJK(of_controls, controls$school, center = "estimate")) * count / (count - 1),
    estimate = coef(matched)[["t"]],
    survey_se = SE(matched)[["t"]]
  )
}
versions <- sapply(c("sandwich", "survey"), function(name) format(packageVersion(name)), simplify = FALSE)
found <- list(versions = versions, whole = entry("whole"), mixed = entry("mixed"))
write_json(found, file.path(here, "sandwich.json"), auto_unbox = TRUE, digits = 12, pretty = TRUE)
