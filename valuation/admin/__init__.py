from valuation.admin import imports, records

__all__ = ["imports", "records"]
