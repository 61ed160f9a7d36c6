"""Tests of sites, genes and gene sets, for either method."""
