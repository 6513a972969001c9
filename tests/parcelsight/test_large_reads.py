import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcelsight.database import large_reads
from parcelsight.database.frames import read_sql

pytestmark = pytest.mark.django_db
AWKWARD = st.sampled_from(
    ["", "NA", "null", "007", '"', "a,b", "a\r\nb", "\\.", "\\N", " ", "\ufeff"]
)
ROWS = st.tuples(
    st.none() | AWKWARD | st.text(st.characters(codec="utf-8", exclude_characters="\x00")),
    st.none() | st.integers(-(2**63), 2**63 - 1),
    st.none() | st.floats(),
    st.none() | st.booleans(),
    st.none() | st.dates(),
    st.none() | st.binary(),
)
TYPES = ["text", "int8", "float8", "bool", "date", "bytea"]
SQL = f"""SELECT * FROM unnest({", ".join(f"%s::{name}[]" for name in TYPES)})
          AS given (text, whole, real, truth, day, bytes)"""


@given(st.lists(ROWS, max_size=8))
def test_it_gives_what_a_plain_read_gives(rows):
    columns = [[row[number] for row in rows] for number in range(len(TYPES))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_reads, "BLOCK_BYTES", 100)
        found = large_reads.read_large_sql(SQL, columns)
    pd.testing.assert_frame_equal(found, read_sql(SQL, columns), check_exact=True)


def test_a_lone_column_keeps_its_blanks():
    found = large_reads.read_large_sql("SELECT unnest(ARRAY[NULL, 1, NULL]::int8[]) AS only")
    assert found["only"].isna().tolist() == [True, False, True]
