# Writes matchit.csv and matchit.json for test_matchit.py. Run: Rscript tests/baselines/matchit.R
suppressMessages(library(MatchIt))
# With replacement, 4.5.1 does not always return the nearest unit on a score.
stopifnot(packageVersion("MatchIt") >= "4.7")
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))

# Continuous covariates leave no ties, which MatchIt would break by row order.
set.seed(1)
n <- 160
d <- data.frame(
  a = round(rnorm(n), 6), b = round(rexp(n), 6), flag = rbinom(n, 1, 0.4),
  site = factor(sample(c("east", "north", "west"), n, TRUE))
)
d$t <- rbinom(n, 1, plogis(-0.6 + 0.7 * d$a + 0.5 * d$flag - 0.4 * (d$site == "west")))
d$f0 <- round(2 * d$a + d$b + d$flag, 6)
d$f1 <- round(d$f0 + 1 + d$b, 6)
d$y <- round(ifelse(d$t == 1, d$f1, d$f0) + rnorm(n), 6)
write.csv(d, file.path(here, "matchit.csv"), row.names = FALSE, quote = FALSE)

numbers <- function(x) {
  paste0("[", paste(ifelse(is.na(x), "null", sprintf("%.10g", x)), collapse = ", "), "]")
}
entry <- function(method, estimand) {
  formula <- t ~ a + b + flag + site
  nearest <- function(distance) {
    matchit(formula, d, distance = distance, replace = TRUE, estimand = estimand)
  }
  m <- switch(method,
    propensity = nearest("glm"),
    mahalanobis = nearest("mahalanobis"),
    prognostic = nearest(if (estimand == "ATT") d$f0 else d$f1),
    cem = matchit(formula, d, method = "cem", estimand = estimand)
  )
  s <- summary(m)
  terms <- c("a", "b", "flag", "siteeast", "sitenorth", "sitewest")
  columns <- c(smd = "Std. Mean Diff.", variance_ratio = "Var. Ratio", ks = "eCDF Max")
  fields <- c(
    estimate = sprintf("%.10g", coef(lm(y ~ t, d, weights = m$weights))[["t"]]),
    weights = numbers(m$weights),
    setNames(sapply(columns, function(k) numbers(s$sum.all[terms, k])), paste0(names(columns), "_before")),
    setNames(sapply(columns, function(k) numbers(s$sum.matched[terms, k])), paste0(names(columns), "_after"))
  )
  body <- paste0('  "', names(fields), '": ', fields, collapse = ",\n")
  sprintf(' "%s %s": {\n%s\n }', method, estimand, body)
}
cases <- rbind(
  expand.grid(c("propensity", "mahalanobis", "prognostic", "cem"), c("ATT", "ATC"), stringsAsFactors = FALSE),
  c("cem", "ATE")
)
entries <- c(sprintf(' "version": "%s"', packageVersion("MatchIt")), mapply(entry, cases[[1]], cases[[2]]))
writeLines(c("{", paste(entries, collapse = ",\n"), "}"), file.path(here, "matchit.json"))
