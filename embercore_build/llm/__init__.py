"""Language models: choosing one, calling it, paying once."""
