"""The settings of the REST API."""

import os
from typing import Any

LARGEST_PAGE = 1000
HOW_TO_SIGN_IN = 'Send the header Authorization, with "Token " first and then your token.'


def _rate(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise SystemExit(f"{variable} is a number of requests a minute, or 0 for no limit.")
    return int(text)


REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "parcels.authentication.TokenAuthentication",
        "parcels.authentication.TokenAsPassword",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["parcelsight.api.parsing.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["parcelsight.api.throttling.MinuteThrottle"],
    "EXCEPTION_HANDLER": "parcelsight.api.errors.handle_exception",
    "REQUESTS_PER_MINUTE": {
        "plain": _rate("PARCELSIGHT_API_RATE", 60_000),
        "costly": _rate("PARCELSIGHT_API_COSTLY_RATE", 3_000),
    },
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Parcelsight API",
    "DESCRIPTION": "Condition, price and discount for every parcel. Each answer comes from one "
    "run: the published one, or the latest while none is published. A GIS may give its token as "
    "the password of the user `token`.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {"ConditionEnum": "parcels.models.Condition"},
    "SCHEMA_PATH_PREFIX": r"/api/v1(/jurisdictions/\{slug\})?",
    "TAGS": [{"name": name} for name in ("jurisdictions", "parcels", "map", "pictures", "ogc")],
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "parcelsight.api.schema.add_common_answers",
    ],
    # QGIS looks here for the size of its pages.
    "APPEND_COMPONENTS": {
        "parameters": {
            "limit": {
                "name": "limit",
                "in": "query",
                "schema": {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE},
            }
        }
    },
}
