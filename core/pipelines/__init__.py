"""Wiring: what a project holds, how files and edits change that, and the methods on it."""
