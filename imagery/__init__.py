"""Photos and aerial tiles, their sources, encoders and stored vectors."""
