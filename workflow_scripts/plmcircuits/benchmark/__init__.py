"""What `plmcircuits benchmark` measures."""
