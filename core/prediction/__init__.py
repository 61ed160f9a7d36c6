"""Predicting several groups, a number or survival: ridge regression on screened CpGs, and its comparators."""
