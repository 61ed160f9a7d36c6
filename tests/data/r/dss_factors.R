# Writes dss_factors.csv.gz from simulated counts of 6 pairs, with a covariate: Rscript dss_factors.R
# Made with R 4.2.2 and DSS 2.46.0.
suppressMessages(library(DSS))
set.seed(4)
n_sites <- 600
design <- data.frame(case = rep(0:1, each = 6), person = factor(rep(1:6, 2)),
                     plate = c(0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1), age = c(31, 45, 52, 38, 60, 47, 55, 49, 66, 41, 58, 63))
usual <- rnorm(n_sites, 0, 1)
effect <- function(share, size) (runif(n_sites) < share) * rnorm(n_sites, 0, size)
logits <- usual + outer(effect(0.3, 1), design$case) + outer(effect(0.3, 1), design$plate) +
  outer(effect(0.3, 0.03), design$age - 50) + matrix(rnorm(6 * n_sites, 0, 0.2), n_sites)[, design$person]
total <- matrix(rpois(12 * n_sites, 30) + 4, n_sites)
methylated <- matrix(rbinom(12 * n_sites, total, plogis(logits + rnorm(12 * n_sites, 0, 0.2))), n_sites)
samples <- lapply(1:12, function(i) data.frame(chr = "1", pos = 1:n_sites, N = total[, i], X = methylated[, i]))
data <- makeBSseqData(samples, paste0("s", 1:12))
z <- function(formula) round(DMLtest.multiFactor(DMLfit.multiFactor(data, design, formula), coef = "case")$stat, 4)
table <- data.frame(m = methylated, n = total, adjusted = z(~ case + plate + age), paired = z(~ case + person))
write.csv(table, gzfile("dss_factors.csv.gz"), row.names = FALSE)
