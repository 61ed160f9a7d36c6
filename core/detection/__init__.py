"""Signal detection (Sanchez et al. 2019, Int J Mol Sci 20:5343)."""
