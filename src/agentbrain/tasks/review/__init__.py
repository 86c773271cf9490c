"""Judging a task's result: checks, flags, votes, and what follows from the verdict."""
