"""The steps that every study begins with."""
