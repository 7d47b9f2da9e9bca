# For each study-N.csv in a folder: grf's causal forest at its defaults.
library(grf)
for (path in Sys.glob(file.path(commandArgs(TRUE)[1], "study-*.csv"))) {
  table <- read.csv(path)
  x <- as.matrix(table[-(1:3)])
  old <- table$new == 0
  forest <- causal_forest(x[old, ], table$y[old], table$t[old], num.threads = 1, seed = 1)
  effects <- if (all(old)) NULL else predict(forest, x[!old, ], num.threads = 1)$predictions
  writeLines(format(c(test_calibration(forest)[2, 4], effects), digits = 15), paste0(path, ".out"))
}
