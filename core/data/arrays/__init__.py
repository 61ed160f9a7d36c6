"""Matrices of methylation levels: CpGs × samples."""
