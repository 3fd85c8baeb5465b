"""Private: the results folder: tables, provenance and the database."""
