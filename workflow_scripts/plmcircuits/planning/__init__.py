"""Private: what the Snakefile needs to plan a study. No torch."""
