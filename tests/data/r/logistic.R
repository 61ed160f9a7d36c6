# Writes logistic.csv and logistic_fits.csv, from simulated people.
set.seed(1)
age <- round(rnorm(80, 50, 10))
score <- round(rnorm(80) + (age - 50) / 15, 3)
case <- rbinom(80, 1, plogis(score + (age - 50) / 10))
probability <- round(plogis(2 * score - 0.5), 4)
write.csv(data.frame(age, score, case, probability), "logistic.csv", row.names = FALSE)
odds <- qlogis(probability)
profiled <- function(fit, term) c(coef(fit)[term], suppressMessages(confint(fit, term)))
fits <- rbind(
  "Calibration slope" = profiled(glm(case ~ odds, binomial), 2),
  "Calibration intercept" = profiled(glm(case ~ 1, binomial, offset = odds), 1),
  "Odds ratio per SD, crude" = exp(profiled(glm(case ~ scale(score), binomial), 2)),
  "Odds ratio per SD, adjusted" = exp(profiled(glm(case ~ scale(score) + age, binomial), 2))
)
write.csv(fits, "logistic_fits.csv")
