"""Brings images and videos into a project as frames."""
