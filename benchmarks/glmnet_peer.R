# Answers lasso_peers.py: a line "folder n p values folds threshold repeats" in, seconds out.
suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1)
cat("ready\n")
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, "\t")[[1]]
  size <- as.numeric(words[-1])
  read <- function(name, count) readBin(file.path(words[1], name), "double", count)
  x <- matrix(read("x", size[1] * size[2]), size[1])
  y <- read("y", size[1])
  grid <- read("grid", size[3])
  validate <- size[4] > 0
  folds <- if (validate) read("folds", size[1]) + 1
  seconds <- Inf
  for (turn in seq_len(size[6])) {
    used <- sum(proc.time()[1:2])
    start <- Sys.time()
    fit <- if (validate) {
      cv.glmnet(x, y, lambda = grid, foldid = folds, thresh = size[5], maxit = 1e7)$glmnet.fit
    } else {
      glmnet(x, y, lambda = grid, thresh = size[5], maxit = 1e7,
             standardize = FALSE, intercept = FALSE)
    }
    # Both bound the processor time from above; proc.time() counts whole milliseconds.
    elapsed <- as.numeric(Sys.time() - start, units = "secs")
    seconds <- min(seconds, elapsed, sum(proc.time()[1:2]) - used + 0.002)
  }
  writeBin(as.vector(as.matrix(fit$beta)), file.path(words[1], "coef"))
  cat(seconds, "\n")
}
