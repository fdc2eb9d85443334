"""Athena plans."""
