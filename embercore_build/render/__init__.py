"""Markdown, templates, merge tags and email: text goes in, bytes come out."""
