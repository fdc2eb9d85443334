"""The embercore command."""
