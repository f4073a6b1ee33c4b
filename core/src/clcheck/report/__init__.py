"""Stage 6: the built-in reporters, one plugin a module."""
