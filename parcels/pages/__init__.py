from parcels.pages.guard import page

__all__ = ["page"]
