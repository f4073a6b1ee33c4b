"""The specified error codes."""
