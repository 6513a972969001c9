from parcels.models.access import AccountOrigin, Grant, Role, Token
from parcels.models.audit import AuditEntry, Topic
from parcels.models.description import Condition
from parcels.models.imports import FormerRow, Import
from parcels.models.jurisdiction import Jurisdiction
from parcels.models.parcel import Assessment, Outline, Parcel
from parcels.models.sale import Sale, SaleListing
from parcels.models.trained import TrainedModel

__all__ = [
    "AccountOrigin",
    "Assessment",
    "AuditEntry",
    "Condition",
    "FormerRow",
    "Grant",
    "Import",
    "Jurisdiction",
    "Outline",
    "Parcel",
    "Role",
    "Sale",
    "SaleListing",
    "Token",
    "Topic",
    "TrainedModel",
]
