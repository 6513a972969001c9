"""Opens any supported source of imagery. A new kind is one file and one line here."""

import re
from collections.abc import Callable

from imagery.core.aerial.sources.arcgis import ArcGisService
from imagery.core.aerial.sources.base import Access, Source
from imagery.core.aerial.sources.cog import RemoteSheet
from imagery.core.aerial.sources.files import Mosaic
from imagery.core.aerial.sources.wms import WmsService
from imagery.core.aerial.sources.wmts import WmtsService
from imagery.core.aerial.sources.xyz import TileService
from parcelsight.errors import InputError

# Only imagery that may be stored and trained on.
PRESETS = {
    "naip": "https://imagery.nationalmap.gov/arcgis/rest/services/USGSNAIPImagery/ImageServer"
}
# The first pattern that fits decides. A WMS may be at any address.
SOURCES: dict[str, Callable[[str, Access], Source]] = {
    r"(?!.*://)": Mosaic,
    r"https?://.*(\{|%7B)z(\}|%7D)": TileService,
    r"https?://[^?]+\.tiff?(\?|$)": RemoteSheet,
    r"https?://[^?]+/(Image|Map)Server(/export(Image)?)?/?(\?|$)": ArcGisService,
    r"https?://[^?]+(/wmts/?(\?|$)|WMTSCapabilities\.xml|\?(.*&)?service=wmts)": WmtsService,
    r"https?://": WmsService,
}


def open_source(source: str, access: Access) -> Source:
    source = PRESETS.get(source.lower(), source)
    for pattern, open_it in SOURCES.items():
        if re.match(pattern, source, re.IGNORECASE):
            return open_it(source, access)
    raise InputError("The address of a service starts with https:// or http://.")
