"""Private: proteins, repeats and counterfactuals. No torch."""
