import hashlib

from django.conf import settings
from django.db import models

from parcels.models.jurisdiction import Jurisdiction


class Role(models.IntegerChoices):
    """Each role includes those before it."""

    VIEWER = 1
    ANALYST = 2
    ADMIN = 3


class Grant(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="grants")
    role = models.SmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_role_per_jurisdiction", fields=["user", "jurisdiction"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.user} is {self.get_role_display().lower()} of {self.jurisdiction}"


class AccountOrigin(models.Model):
    """The jurisdiction whose admin made an account, and whose admins may give it a role."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.user} of {self.jurisdiction}"


class Token(models.Model):
    """An API client's key to one jurisdiction. Only its hash is kept."""

    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # Empty for a token made before any import: the first jurisdiction adopts it.
    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, null=True)
    may_upload = models.BooleanField(default=False, help_text="It may add photos.")
    created = models.DateTimeField(auto_now_add=True)

    # A token stands in for the user of the request that carries it.
    is_authenticated = True
    # That request's number in its minute, and the seconds that are left of the minute.
    usage: tuple[int, float] | None = None

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()
