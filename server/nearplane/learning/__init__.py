"""Describes frames, publishes generations and models, and measures accuracy."""
