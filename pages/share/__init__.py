"""Taking results out of a project, and planning a study."""
