"""Private: one encoder for every ESM family, and its converters."""
