"""Price, discount, ratio studies, runs, review, the workbench, the map and the API."""
