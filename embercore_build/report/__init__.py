"""What a build says: one value, and its forms as JSON, advice and pages."""
