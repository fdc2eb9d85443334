"""brand.yaml."""
