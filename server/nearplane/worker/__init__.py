"""The child process that does all heavy work, so that no request waits for it."""
