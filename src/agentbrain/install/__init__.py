"""Connecting clients, and checking that the connection works."""
