"""Apollo translates."""
