"""Launching agents on tasks, and choosing which."""
