"""The six steps of predicting a phenotype."""
