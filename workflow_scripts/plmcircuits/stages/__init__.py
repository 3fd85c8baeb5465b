"""Private: one module per rule, which reads, calls the library and writes."""
