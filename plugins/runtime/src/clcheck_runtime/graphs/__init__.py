"""Random graphs of commands, held against a model."""
