"""Private: what attention heads do."""
