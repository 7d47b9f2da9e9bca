# Writes reference.json for test_reference.py, from the files that reference.py writes.
# Run: python -m tests.survival.reference && Rscript tests/survival/reference.R
suppressMessages({library(survival); library(survey); library(jsonlite)})
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
d <- read.csv(file.path(here, "patients.csv"))
spans <- read.csv(file.path(here, "episodes.csv"))
horizon <- 24

# `units` are what is independent: patients, or wards.
of_survival <- function(rows, units) {
  rows$units <- units
  curves <- survfit(Surv(start, stop, event) ~ t, rows, weights = weight, id = row,
                    cluster = units, robust = TRUE, influence = TRUE)
  listed <- summary(curves, times = 0:horizon, extend = TRUE)
  cox <- coxph(Surv(start, stop, event) ~ t, rows, weights = weight, cluster = units, ties = "breslow")
  # The area under each curve, and how far each unit moves it.
  areas <- lapply(1:2, function(k) {
    widths <- diff(c(curves[k]$time, horizon))
    list(mean = curves[k]$time[1] + sum(curves[k]$surv * widths),
         moves = drop(curves$influence.surv[[k]] %*% widths))
  })
  moves <- c(-areas[[1]]$moves, areas[[2]]$moves)
  list(
    survival = split(listed$surv, listed$strata), se = split(listed$std.err, listed$strata),
    hazard_ratio = exp(coef(cox)[["t"]]), log_se = sqrt(vcov(cox)[1, 1]),
    rmst = c(areas[[2]]$mean, areas[[1]]$mean), rmst_se = sqrt(sum(tapply(moves, names(moves), sum)^2))
  )
}

of_survey <- function(weights) {
  design <- svydesign(~ward, weights = weights, data = d)
  fit <- svyglm(stay ~ t, design)
  list(
    means = svyby(~ stay + age, ~t, design, svymean)[c("stay", "age")],
    age_variance = coef(svyvar(~age, subset(design, t == 1)))[[1]],
    difference = coef(fit)[["t"]], se = SE(fit)[["t"]]
  )
}

versions <- sapply(c("survival", "survey"), function(name) format(packageVersion(name)), simplify = FALSE)
found <- list(
  versions = versions,
  patients = of_survival(spans, spans$row), wards = of_survival(spans, d$ward[spans$row + 1]),
  unmatched = of_survey(d$sampling), matched = of_survey(d$weight)
)
write_json(found, file.path(here, "reference.json"), auto_unbox = TRUE, digits = 12, pretty = TRUE, dataframe = "columns")
