"""Files of methylation levels: CpGs × samples."""
