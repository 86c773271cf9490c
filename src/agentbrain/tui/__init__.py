"""The console and the full-screen view."""
