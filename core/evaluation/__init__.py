"""Folds, ROC curves, intervals and false discovery rates, shared by the methods."""
