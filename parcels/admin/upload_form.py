"""The form for a file and the options of `import_data`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from django.forms.utils import pretty_name

from parcels.core.roles import ROLES
from parcels.management.options import DATE_ORDERS, DECIMAL_MARKS, table_options
from parcels.models import Role
from parcels.services.access import permitted_jurisdictions
from parcels.services.uploads import discard_upload, keep_upload

if TYPE_CHECKING:
    from parcels.services.importing.source import ImportOptions

_ROLE_LABELS = {
    "id": "Parcel id",
    "x": "Longitude or X",
    "y": "Latitude or Y",
    "building": "Building number",
    "price": "Sale price",
    "date": "Sale date",
    "valid": "Sale validity",
    "parcel_count": "Parcels in the sale",
    "sale_mark": "Mark against a sale",
    "share": "Share of a building",
}
_FROM_FILE = [("", "As the file shows")]


class UploadForm(forms.Form):
    jurisdiction = forms.SlugField(max_length=50, help_text="Its slug, such as king-county.")
    file = forms.FileField(
        required=False,
        help_text="CSV, Excel, Parquet, GeoJSON, GeoPackage or DBF. Zip a shapefile, a "
        "geodatabase or several tables.",
    )
    # Names the file that an earlier preview has kept, so that it need not be sent again.
    kept = forms.CharField(required=False, widget=forms.HiddenInput)
    column = forms.CharField(
        label="Further columns",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One ROLE=NAME a line, as for earlier sales on the same row: price=PRICE2, then "
        "date=DATE2. ROLE= alone ignores a column that was recognised.",
    )
    roll_year = forms.IntegerField(required=False, help_text="For a roll that does not name it.")
    condition_scale = forms.CharField(required=False, help_text="As in A=1,2;B=3,4;C=5,6,7.")
    crs = forms.CharField(label="Coordinate system", required=False, help_text="As in EPSG:2263.")
    layer = forms.CharField(required=False, help_text="The layer, sheet or zip member.")
    valid_codes = forms.CharField(
        required=False, help_text="The office's codes for valid sales, as in 00,Q."
    )
    date_order = forms.ChoiceField(required=False, choices=[*_FROM_FILE, *DATE_ORDERS.items()])
    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[*_FROM_FILE, *((mark, mark) for mark in DECIMAL_MARKS)],
    )
    encoding = forms.CharField(
        required=False, help_text="Only if not UTF-8, UTF-16 or Windows-1252."
    )
    keep_personal = forms.BooleanField(label="Store names and mailing addresses", required=False)
    confirm = forms.BooleanField(label="The file is right. Import it all the same.", required=False)

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user, self.permitted = user, permitted_jurisdictions(user, Role.ANALYST)
        if len(slugs := [each.slug for each in self.permitted]) == 1:
            self.fields["jurisdiction"].initial = slugs[0]
        if slugs:
            new = ", or a new one" if user.is_superuser else ""
            self.fields["jurisdiction"].help_text = f"One of {', '.join(slugs)}{new}."
        self.options = [
            name for name in self.fields if name not in ("jurisdiction", "file", "kept", "confirm")
        ]
        for role in ROLES:
            self.fields[f"role_{role}"] = forms.CharField(
                label=_ROLE_LABELS.get(role, pretty_name(role)),
                required=False,
                widget=forms.TextInput({"list": "columns", "autocomplete": "off"}),
            )

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.options]

    def role_fields(self) -> list[forms.BoundField]:
        return [self[f"role_{role}"] for role in ROLES]

    def has_roles(self) -> bool:
        return any(field.value() for field in self.role_fields())

    def show_recognised(self, mapping: dict[str, str]) -> None:
        for role, names in mapping.items():
            self.fields[f"role_{role}"].widget.attrs["placeholder"] = names

    def clean_jurisdiction(self) -> str:
        slug = self.cleaned_data["jurisdiction"].lower()
        if not self.user.is_superuser and not self.permitted.filter(slug=slug).exists():
            raise forms.ValidationError("You may not import into this jurisdiction.")
        return slug

    def keep_file(self) -> None:
        """Keeps a newly sent file in place of any earlier one."""
        if file := self.cleaned_data["file"]:
            discard_upload(key=self.cleaned_data["kept"], user_id=self.user.pk)
            key = keep_upload(file=file, user_id=self.user.pk)
            self.cleaned_data["kept"] = self.data["kept"] = key  # type: ignore[index]

    def labels(self) -> dict[str, str]:
        return {field.name: str(field.label) for field in self}

    def choices(self) -> dict[str, Any]:
        """All that decides what a valid form stores."""
        return {n: value for n, value in self.cleaned_data.items() if n not in ("file", "confirm")}

    def import_options(
        self, dry_run: bool, on_header: Callable[[list[str]], object]
    ) -> "ImportOptions":
        from parcels.services.importing.source import ImportOptions

        given = self.cleaned_data
        columns = [f"{role}={name}" for role in ROLES if (name := given[f"role_{role}"])]
        columns += [line.strip() for line in given["column"].splitlines() if line.strip()]
        return ImportOptions(
            *table_options(given | {"column": columns}),
            condition_scale=given["condition_scale"] or None,
            keep_personal=given["keep_personal"],
            roll_year=given["roll_year"],
            dry_run=dry_run,
            confirm=given["confirm"] and not dry_run,
            on_header=on_header,
        )
