"""Scales, gaps and hidden factors: what is done to values before a method sees them."""
