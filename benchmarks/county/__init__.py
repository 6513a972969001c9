"""A generated county of any size, and the files that its office would have."""
