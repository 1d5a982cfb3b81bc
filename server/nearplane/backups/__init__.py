"""A whole installation in one folder, whichever database and storage it came from."""
