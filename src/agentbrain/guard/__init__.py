"""What a tool-call hook decides. Loads only the standard library and apsw."""
