"""Private: what neurons respond to."""
