"""The control room: pages rendered on the server, and kept live in the browser."""
