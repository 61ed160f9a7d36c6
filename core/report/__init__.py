"""The HTML report, and the one download that holds everything."""
