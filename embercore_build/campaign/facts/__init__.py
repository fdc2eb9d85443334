"""Typed facts: dates and prices, their arithmetic, and how each locale writes them."""
