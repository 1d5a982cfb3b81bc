"""Projects and their labels."""
