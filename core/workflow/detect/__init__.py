"""The steps from count files to a verdict and a score for each person."""
