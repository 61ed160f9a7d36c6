"""Read counts from bisulfite or long-read sequencing: samples × sites."""
