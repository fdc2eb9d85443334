"""Hestia: what is kept on disk between builds."""
