"""Adds to the OpenAPI document what all routes have in common."""

from typing import Any

from parcelsight.api.errors import CODES

_ERROR = {
    "type": "object",
    "required": ["detail", "code", "fields"],
    "properties": {
        "detail": {"type": "string", "description": "What went wrong, for people."},
        "code": {"type": "string", "enum": list(CODES.values())},
        "fields": {
            "type": "object",
            "description": "The messages for each parameter or field that is at fault.",
            "additionalProperties": {"type": "array", "items": {"type": "string"}},
        },
    },
}
_FAILURES = {
    "400": "The request cannot be used.",
    "401": "There is no valid token or login.",
    "403": "The caller may not do this.",
    "404": "There is no such thing, or the caller may not see it.",
    "429": "Too many requests. `Retry-After` gives the seconds to wait.",
}
_FAILURES_OF_A_BODY = {"413": "The body is too large.", "415": "The body is of another type."}


def add_common_answers(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = _ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for route in result["paths"].values():
        for method, operation in route.items():
            answers = operation["responses"]
            if method == "get":
                answers["304"] = {"description": "It still has the ETag in `If-None-Match`."}
            for status, text in (
                _FAILURES | ({} if method == "get" else _FAILURES_OF_A_BODY)
            ).items():
                answers[status] = {"description": text, "content": content}
    return result
