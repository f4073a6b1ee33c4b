"""Stage 4, in a process of its own: set the device up and run cases."""
