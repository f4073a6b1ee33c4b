"""Stage 3: cases become batches, and batches go to worker processes."""
