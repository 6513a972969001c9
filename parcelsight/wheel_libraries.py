"""GDAL and GEOS for GeoDjango, taken from wheels so that no system package is needed."""

from importlib.machinery import PathFinder
from importlib.util import find_spec


def library_through(package: str, extension: str) -> str | None:
    """The path of a compiled module, through which the libraries that it links can be called.

    Opening the bundled library itself fails, since only the module knows where its
    dependencies lie. Importing the package would slow every start.
    """
    parent = find_spec(package)
    module = parent and PathFinder.find_spec(extension, parent.submodule_search_locations)
    return module.origin if module else None
