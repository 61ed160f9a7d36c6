"""One short script per step, and the widgets that they share."""
