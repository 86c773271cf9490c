"""What to show an agent or a person, as text."""
