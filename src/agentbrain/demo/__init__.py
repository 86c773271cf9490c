"""A throwaway project with sample data, to show the control room."""
