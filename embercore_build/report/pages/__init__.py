"""The index page and the review page."""
