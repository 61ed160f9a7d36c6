"""Illumina's arrays: the scanner's IDAT files, and the annotation that gives them meaning."""
