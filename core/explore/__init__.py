"""Exploring samples without labels: their map, their clusters, any locus, and published scores."""
