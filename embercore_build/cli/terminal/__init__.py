"""How a report and a question read in a terminal or a CI log."""
