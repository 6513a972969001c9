from parcels.admin import access, imports, jurisdictions, parcels, sales

__all__ = ["access", "imports", "jurisdictions", "parcels", "sales"]
