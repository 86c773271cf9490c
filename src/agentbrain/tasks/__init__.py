"""Tasks: their progress, owners, checkpoints and worktrees, and the messages between their agents."""
