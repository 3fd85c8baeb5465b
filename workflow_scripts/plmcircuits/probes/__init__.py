"""Private: Identity-Projection. Probes and steering on the outputs of attention heads."""
