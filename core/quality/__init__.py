"""A look at each cohort before any model."""
