"""Saved models, and the frozen scores that they give to new samples."""
