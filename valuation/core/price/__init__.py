"""The price model: what it may see, how it learns, and how sure it is."""
