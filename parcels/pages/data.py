"""The imports that a jurisdiction has had, and the ways to add data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from parcels.models import Jurisdiction
from parcels.pages.guard import page
from parcels.pages.wording import in_page_words
from parcelsight.paging import page_of
from parcelsight.summary import Summary, sections

COUNTS = ("read", "added", "updated", "unchanged", "rejected")
_SHOWN_APART = {"jurisdiction", "source", "dry_run", "import", "stopped", "rejected_file", *COUNTS}
_SHOWN_APART |= {"is_unfinished", "missing"}
# The database keeps a summary's parts in an order of its own.
_PARTS = ("changes", "join", "mapping", "condition", "stored")


@page()
def data_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    rows = page_of(request, jurisdiction.imports.all(), "-id")
    context = {
        "rows": rows,
        "imports": [(each, remarks_url(jurisdiction.slug, each.summary)) for each in rows.items],
        "latest": jurisdiction.imports.standing().first(),
    }
    return render(request, "parcels/data.html", context)


@page()
def import_page(request: HttpRequest, jurisdiction: Jurisdiction, number: int) -> HttpResponse:
    stored = get_object_or_404(jurisdiction.imports, number=number)
    context = {"import": stored, "latest": jurisdiction.imports.standing().first()}
    shown = shown_summary(jurisdiction.slug, stored.summary, {})
    return render(request, "parcels/import.html", context | shown)


def shown_summary(slug: str, summary: Summary, labels: Mapping[str, str]) -> dict[str, Any]:
    """What `import_summary.html` needs. `labels` name the page's fields for options."""
    parts = {name: summary[name] for name in (*_PARTS, *summary) if name in summary}
    if changes := parts.get("changes"):
        parts["changes"] = dict(sorted(changes.items(), key=lambda n: ("after" in n[0], n[0])))
    rest = {name: value for name, value in parts.items() if name not in _SHOWN_APART}
    return {
        "counts": {name: summary[name] for name in COUNTS if name in summary},
        "missing": in_page_words(summary.get("missing"), labels),
        "sections": sections(in_page_words(rest, labels)),
        "remarks_url": remarks_url(slug, summary),
    }


def remarks_url(slug: str, summary: Summary) -> str | None:
    file = summary.get("rejected_file")
    return file and reverse("admin:import_remarks", args=[slug, Path(file).stem])
