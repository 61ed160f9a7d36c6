# Writes dss.csv.gz from simulated counts of 3 against 3: Rscript dss.R
# Made with R 4.2.2 and DSS 2.46.0.
suppressMessages(library(DSS))
set.seed(3)
n_sites <- 1000
level <- runif(n_sites, 0.1, 0.6)
shift <- 0.3 * (runif(n_sites) < 0.2)
samples <- lapply(1:6, function(number) {
  mean <- level + shift * (number <= 3)
  total <- rpois(n_sites, 30) + 1
  data.frame(chr = "1", pos = 1:n_sites, N = total, X = rbinom(n_sites, total, rbeta(n_sites, 25 * mean, 25 * (1 - mean))))
})
names <- paste0("s", 1:6)
test <- DMLtest(makeBSseqData(samples, names), names[1:3], names[4:6], smoothing = FALSE, ncores = 1)
table <- data.frame(m = sapply(samples, `[[`, "X"), n = sapply(samples, `[[`, "N"), z = round(test$stat, 4))
write.csv(table, gzfile("dss.csv.gz"), row.names = FALSE)
