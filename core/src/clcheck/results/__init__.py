"""Stage 5: each result is judged against what was expected, and stored."""
