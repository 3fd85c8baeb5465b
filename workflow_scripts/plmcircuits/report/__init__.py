"""Private: the HTML report, drawn from the database alone. No torch."""
