"""Private: audit a finished study, replay its jobs and export it. No job imports this."""
