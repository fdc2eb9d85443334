"""The kinds of deliverable that Hephaestus makes, one module each, and what they share."""
