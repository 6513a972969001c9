from parcels.admin import access, imports, parcels, users

__all__ = ["access", "imports", "parcels", "users"]
