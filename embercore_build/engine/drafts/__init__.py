"""Whether a draft is stale, and how it is brought up to date."""
