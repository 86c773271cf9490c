"""The terminal's screens: the console, `top`, and notifications."""
