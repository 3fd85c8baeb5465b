"""Private: reading users' files, and writing ours safely."""
