"""Projects on disk, background jobs and archives. Nothing here knows a method."""
