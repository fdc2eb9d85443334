"""The pages that people read about a campaign: out/index.html and the review page."""
