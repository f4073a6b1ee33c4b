"""Runs cases: collect -> select -> schedule -> worker."""
