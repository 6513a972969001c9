"""Pages by cursor, so that the last costs no more than the first."""

from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from parcels.services.search import Stretch
from parcelsight.api_settings import LARGEST_PAGE


class ParcelPages(CursorPagination):
    """Its links name the run, so that a client that follows them never mixes two."""

    ordering = "account"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = LARGEST_PAGE

    def stretch(self, request: Request) -> Stretch:
        """The parcels that the page takes, and one more that tells whether it is the last."""
        offset, backwards, after = self.decode_cursor(request) or Cursor(0, False, None)
        count = offset + (self.get_page_size(request) or 0) + 1
        return Stretch(count, None if after is None else str(after), backwards)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        self.run = view.run
        return super().paginate_queryset(queryset, request, view)

    def encode_cursor(self, cursor: Cursor) -> str:
        url = super().encode_cursor(cursor)
        return replace_query_param(url, "run", self.run.pk) if self.run else url

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and "\0" in str(cursor.position):
            raise NotFound(self.invalid_cursor_message)
        return cursor

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["run"] = {"type": "integer", "nullable": True}
        return page


class FeaturePages(ParcelPages):
    page_size = LARGEST_PAGE
    page_size_query_param = "limit"
