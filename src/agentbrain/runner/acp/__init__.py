"""Running an agent with no window, over the Agent Client Protocol."""
