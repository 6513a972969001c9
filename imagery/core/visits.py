"""How far apart pictures of one visit may be. Pages need it without loading pandas."""

from datetime import timedelta

ONE_VISIT = timedelta(days=365)
