# Writes sva_*.csv.gz from a simulated study with two hidden factors: Rscript sva.R
# Made with R 4.2.2 and sva 3.46.0.
set.seed(2)
n_cpgs <- 600
case <- rep(0:1, 20)
age <- round(runif(40, 20, 70))
hidden <- rbind(rbinom(40, 1, 0.3 + 0.4 * case), rnorm(40))
effects <- cbind(rnorm(n_cpgs, 0, 2) * (runif(n_cpgs) < 0.5), rnorm(n_cpgs) * (runif(n_cpgs) < 0.4))
values <- round(effects %*% hidden + outer(1.5 * (runif(n_cpgs) < 0.1), case) + rnorm(n_cpgs * 40), 2)
training <- 1:30
design <- model.matrix(~ case + age)[training, ]

count <- sva::num.sv(values[, training], design, method = "be", seed = 1)
found <- sva::sva(values[, training], design, design[, 1, drop = FALSE], n.sv = count)
# Centred on the training samples, which fsva leaves to its caller.
centred <- values - rowMeans(values[, training])
frozen <- sva::fsva(centred[, training], design, found, centred[, -training], method = "exact")

save <- function(table, name) write.csv(table, gzfile(paste0("sva_", name, ".csv.gz")), row.names = FALSE)
save(values, "values")
save(data.frame(case, age, batch = hidden[1, ]), "samples")
save(round(found$sv, 5), "variables")
save(round(cbind(frozen$db, frozen$new), 2), "adjusted")
