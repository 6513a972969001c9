"""Which parcel a photo shows when it is named for an address, as `434 N MAIN ST (2).jpg` is."""

import pandas as pd

from parcels.core.text import listing

_SHORT = {
    **{"street": "st", "road": "rd", "avenue": "ave", "av": "ave", "lane": "ln", "drive": "dr"},
    **{"court": "ct", "place": "pl", "circle": "cir", "boulevard": "blvd", "terrace": "ter"},
    **{"north": "n", "south": "s", "east": "e", "west": "w"},
}


def address_names(files: pd.Series) -> pd.Series:
    """The words of each name that starts with a number and a word, or else missing."""
    words = _words(files.astype("str").str.replace(r".*/|\.\w+$", "", regex=True))
    return words.where(words.str.match(r"\d+[a-z]? .*[a-z]{2}"))


def match_by_address(matches: pd.DataFrame, names: pd.Series, stored: pd.Series) -> pd.DataFrame:
    """A name that goes on with a known street is an address, and its number is no parcel's id.

    `stored` has the addresses by id. The longest start of a name that is an address decides.
    """
    addresses, starts = _words(stored), names.dropna().map(_starts).explode()
    ids = addresses.index.to_series().groupby(addresses.to_numpy())
    counts = starts.map(ids.size()).dropna()
    found = starts[starts.isin(addresses)].groupby(level=0).last()
    is_street = _street(starts).isin(_street(addresses).dropna()).groupby(level=0).any()
    is_street = is_street.reindex(matches.index, fill_value=False)
    matches = matches.assign(candidates=None)
    matches.loc[is_street, ["id", "problem"]] = None, "No stored parcel has that address."
    for row, count in counts.groupby(level=0).last().items():
        own = ids.get_group(found[row])
        if count == 1:
            matches.loc[row, ["id", "problem", "matched_by"]] = own.iloc[0], None, "address"
        else:
            problem = "Several parcels have that address."
            matches.loc[row, ["id", "problem", "candidates"]] = None, problem, listing(own, 5)
    return matches


def _words(texts: pd.Series) -> pd.Series:
    words = texts.str.lower().str.replace(r"[\W_]+", " ", regex=True).str.strip()
    for word, short in _SHORT.items():
        words = words.str.replace(rf"\b{word}\b", short, regex=True)
    return words


def _starts(name: str) -> list[str]:
    words = name.split()
    return [" ".join(words[:count]) for count in range(2, len(words) + 1)]


def _street(addresses: pd.Series) -> pd.Series:
    return addresses.astype("str").str.extract(r"^\d+[a-z]? (\S+ .+)", expand=False)
