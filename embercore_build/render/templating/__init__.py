"""Jinja, kept in bounds."""
