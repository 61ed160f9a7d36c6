"""Model-selection supervised PCA (Wilhelm 2014, BMC Bioinformatics 15:193)."""
