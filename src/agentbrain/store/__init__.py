"""The SQLite file: its event log and its local tables."""
