"""Turns pictures into vectors, regions and seed masks. Numeric only."""
