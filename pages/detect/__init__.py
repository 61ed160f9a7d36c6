"""The six steps of detecting a signal."""
