"""Stage 2: which cases to run, and on which devices."""
