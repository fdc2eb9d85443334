"""Apollo writes, repairs and reviews."""
