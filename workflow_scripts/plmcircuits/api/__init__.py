"""Private homes of the public functions, which `plmcircuits` exports."""
