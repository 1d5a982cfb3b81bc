"""Metrics, logs and health checks, for whoever runs the service."""
