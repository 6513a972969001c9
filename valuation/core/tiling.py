"""The map's grid. It stands apart from `cells` so that serving a tile loads no pandas."""

# A tile is 2**6 cells wide.
CELL_BITS = 6
# This zoom's cells are 76 m wide or less. Finer ones would be about as many as the parcels, so
# closer tiles show these.
FINEST_CELL_ZOOM = 13
