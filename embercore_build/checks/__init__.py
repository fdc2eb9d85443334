"""Checks on finished text: lengths, claims and brand rules."""
