"""Decisions, their evidence, and what follows from them."""
