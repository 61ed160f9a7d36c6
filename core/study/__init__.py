"""The one data model: sites, measurements, the sample sheet, the design, and the checks on them."""
