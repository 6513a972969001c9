from parcels.admin import access, imports, parcels

__all__ = ["access", "imports", "parcels"]
