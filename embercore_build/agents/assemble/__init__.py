"""Hephaestus assembles."""
