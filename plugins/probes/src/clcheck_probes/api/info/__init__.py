"""The clGet*Info functions."""
