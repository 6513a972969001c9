"""Price, discount, ratio studies, runs, the map and the sample town."""
