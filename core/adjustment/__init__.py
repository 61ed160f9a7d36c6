"""The people of a test, and the covariates that are adjusted for."""
