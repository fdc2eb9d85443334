"""Pure work on strings."""
