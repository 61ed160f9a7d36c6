"""Settings, steps, projects on disk and result files: what the pages and the command both call."""
