"""The map's grid. It stands apart from `cells` so that serving a tile loads no pandas."""

# A tile is 2**6 cells wide.
CELL_BITS = 6
