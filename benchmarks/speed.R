# The CPU seconds of grf's causal forest and of MatchIt, both at their defaults, on one core.
library(grf)
library(MatchIt)
table <- read.csv(commandArgs(TRUE)[1])
x <- as.matrix(table[-(1:2)])
seconds <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
forest <- seconds(causal_forest(x, table$y, table$t, num.threads = 1, seed = 1))
matching <- seconds(suppressWarnings(matchit(t ~ ., table[-2])))
cat(forest, matching, packageDescription("grf")$Version, packageDescription("MatchIt")$Version)
