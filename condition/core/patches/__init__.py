"""The published method: patches of a photo are judged one by one, and then vote."""
