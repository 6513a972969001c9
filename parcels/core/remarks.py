"""What an import has to say about single rows."""

from dataclasses import dataclass, field

import pandas as pd

from parcels.core.limits import KEY_LENGTH
from parcels.core.text import as_text


@dataclass
class Remarks:
    """Reasons by row number. A rejected row stores nothing; a warned one stores the rest."""

    rejections: dict[int, str] = field(default_factory=dict)
    warnings: list[pd.DataFrame] = field(default_factory=list)

    def reject(self, reasons: pd.Series) -> None:
        self.rejections = {**reasons.to_dict(), **self.rejections}

    def reject_overlong(self, keys: pd.Series, subject: str) -> None:
        """The database cannot index a long text."""
        rows = keys.index[keys.str.len() > KEY_LENGTH.most]
        self.reject(pd.Series(KEY_LENGTH.refusal(subject), rows))

    def warn(self, values: pd.Series, problem: str) -> None:
        """Records one problem for each of the rows that `values` holds."""
        if len(values):
            self.warnings.append(pd.DataFrame({"problem": problem, "value": as_text(values)}))

    def all_warnings(self) -> pd.DataFrame:
        none = pd.DataFrame({"problem": [], "value": []}, dtype="str")
        warnings = pd.concat([none, *self.warnings]).rename_axis("row").reset_index()
        return warnings[~warnings["row"].isin(self.rejections)]
