"""The steps from a matrix and a sheet to a validated risk score."""
