# Writes qvalue.csv, proc.csv and paired.csv from simulated inputs: Rscript evaluation.R
# Made with R 4.2.2, qvalue 2.30.0 and pROC 1.18.0.
set.seed(1)

p_sets <- list(
  null = runif(400),
  sparse = c(runif(540), rbeta(60, 0.1, 8)),
  dense = c(runif(150), rbeta(350, 0.3, 6)),
  tied = round(c(runif(200), rbeta(100, 0.3, 4)), 2)
)
write.csv(do.call(rbind, lapply(names(p_sets), function(name) {
  p <- signif(p_sets[[name]], 6)
  fit <- qvalue::qvalue(p)
  data.frame(set = name, p = p, q = signif(fit$qvalues, 8), pi0 = signif(fit$pi0, 8))
})), "qvalue.csv", row.names = FALSE, quote = FALSE)

designs <- list(weak = c(30, 40, 0.4, 4), strong = c(12, 9, 2.5, 4), tied = c(25, 25, 1, 0), reversed = c(10, 20, -1, 4))
write.csv(do.call(rbind, lapply(names(designs), function(name) {
  design <- designs[[name]]
  case <- rep(1:0, design[1:2])
  score <- round(rnorm(length(case), case * design[3]), design[4])
  interval <- pROC::ci.auc(pROC::roc(case, score, levels = 0:1, direction = "<"), method = "delong")
  data.frame(set = name, case, score, low = interval[1], auc = interval[2], high = interval[3])
})), "proc.csv", row.names = FALSE, quote = FALSE)

case <- rep(1:0, c(25, 30))
first <- round(rnorm(55, case), 3)
second <- round(first / 2 + rnorm(55), 3)
curves <- lapply(list(first, second), function(score) pROC::roc(case, score, levels = 0:1, direction = "<"))
interval <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)$conf.int
write.csv(data.frame(case, first, second, low = interval[1], high = interval[2]), "paired.csv", row.names = FALSE)
