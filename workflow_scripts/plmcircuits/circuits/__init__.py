"""Private: attribution, faithfulness, search and controls."""
