# Reference values for survival, contrasts and change over time, from survival 3.5 and limma 3.54.
# Rscript designs.R survival|contrasts|change BETAS SHEET TERMS OUT
# The simulated studies in designs/ have the TERMS "age + strata(plate)", "0 + group + age + plate" and "age + plate + group".
suppressMessages({library(limma); library(survival)})
given <- commandArgs(TRUE)
sheet <- read.csv(given[3], row.names = 1, check.names = FALSE)
betas <- as.matrix(read.csv(given[2], row.names = 1, check.names = FALSE))[, rownames(sheet)]
betas <- pmin(pmax(betas, 0.001), 0.999)
m <- log2(betas / (1 - betas))
terms <- given[4]

last_column <- function(values, design) {
  fit <- eBayes(lmFit(values, design))
  last <- ncol(design)
  data.frame(site = rownames(values), coefficient = fit$coefficients[, last], statistic = fit$t[, last], p = fit$p.value[, last])
}

one_cox <- function(site) {
  known <- cbind(sheet, x = m[site, ])[!is.na(m[site, ]), ]
  without <- coxph(as.formula(paste("Surv(time, event) ~", terms)), known)
  fit <- coxph(as.formula(paste("Surv(time, event) ~", terms, "+ x")), known)
  b <- coef(fit)[["x"]]
  z <- b / sqrt(vcov(fit)["x", "x"])
  data.frame(
    site, coefficient = b, statistic = z, hazard_ratio = exp(b * sd(known$x)),
    p = pchisq(min(z^2, 2 * (fit$loglik[2] - tail(without$loglik, 1))), 1, lower.tail = FALSE),
    steady_p = cox.zph(fit)$table["x", "p"]
  )
}

# contrasts.fit only approximates where values are missing, so each contrast is made a coefficient.
one_contrast <- function(name, weights, design) {
  weights <- c(weights, rep(0, ncol(design) - length(weights)))
  cbind(contrast = name, last_column(m, contrastAsCoef(design, weights, first = FALSE)$design))
}

found <- switch(given[1],
  survival = do.call(rbind, lapply(rownames(m), one_cox)),
  contrasts = {
    groups <- unique(sheet$group)[order(tolower(unique(sheet$group)), method = "radix")]
    sheet$group <- factor(sheet$group, groups)
    design <- model.matrix(as.formula(paste("~", terms)), sheet)
    own <- diag(length(groups))
    rest <- lapply(seq_along(groups), function(i)
      one_contrast(paste(groups[i], "\u2212 the rest"), own[i, ] - (1 - own[i, ]) / (length(groups) - 1), design))
    pairs <- combn(length(groups), 2, simplify = FALSE, function(i)
      one_contrast(paste(groups[i[2]], "\u2212", groups[i[1]]), own[i[2], ] - own[i[1], ], design))
    do.call(rbind, c(rest, pairs))
  },
  change = {
    before <- sheet[sheet$visit %in% c("pre", "week 0"), ]
    after <- sheet[sheet$visit %in% c("post", "week 12"), ]
    after <- after[match(before$subject, after$subject), ]
    if (!is.null(before$plate)) before$plate <- (after$plate == "A") - (before$plate == "A")
    if ("control" %in% before$group) before$group <- before$group == "case"
    last_column(m[, rownames(after)] - m[, rownames(before)], model.matrix(as.formula(paste("~", terms)), before))
  }
)
numbers <- sapply(found, is.numeric)
found[numbers] <- signif(found[numbers], 7)
write.csv(found, given[5], row.names = FALSE, fileEncoding = "UTF-8")
