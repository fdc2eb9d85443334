"""What a design needs beyond its templates: colours, logos, typography and image cards."""
