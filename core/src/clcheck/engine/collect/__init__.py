"""Stage 1: plugins yield their families, and families their cases. No driver is touched."""
