"""Tabs that go beyond a step's main result: further checks, comparisons, genes and a reviewer's tables."""
