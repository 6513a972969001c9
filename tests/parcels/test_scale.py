import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcels.core.scale import conditions, format_scale, named_scale, parse_scale
from parcels.models import Assessment
from parcelsight.errors import InputError
from tests.helpers import run
from tests.samples import sales_table


@pytest.mark.parametrize(
    ("grades", "scale"),
    [
        (["Poor", "very_good", "AVERAGE", "Excellent"], "A=Excellent,very_good;B=AVERAGE;C=Poor"),
        (["A", "VG", "F", "AG", "E", "XX"], "A=E,VG;B=AG,A;C=F"),
        (["c", "a", "B"], "A=a;B=B;C=c"),
        (["c1", "C3", "c5", "c9"], "A=c1;B=C3;C=c5,c9"),
        (["3 - Average", "Average +", "5 - Good"], "A=5 - Good;B=Average +,3 - Average"),
        (["1", "2", "3"], ""),
        (["A", "B", "C", "D", "E"], ""),
    ],
)
def test_grades_that_say_their_meaning(grades, scale):
    assert format_scale(named_scale(grades)) == scale


def test_a_stated_scale_keeps_the_finer_order_of_either_direction():
    ranked = conditions(
        pd.Series(["5", "4.0", "03", "2", "1", "9", None], dtype="str"),
        parse_scale("A=4,5; b=3; C=1,2"),
    )
    assert ranked["condition"].fillna("").tolist() == ["A", "A", "B", "C", "C", "", ""]
    assert ranked["wear"].dropna().diff().min() > 0


@pytest.mark.parametrize("text", ["1,2,3", "D=1", "A=1;B=1", "A=", "A=1;A=2", ";"])
def test_a_malformed_scale_shows_the_form(text):
    with pytest.raises(InputError, match="A=1,2;B=3,4"):
        parse_scale(text)


@given(st.lists(st.integers(0, 99), min_size=3, unique=True))
def test_any_scale_reads_back(grades):
    scale = parse_scale(f"A={grades[0]};B={grades[1]};C={','.join(map(str, grades[2:]))}")
    assert parse_scale(format_scale(scale)) == scale


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("best_is_one", "scale"), [(True, "A=1,2;B=3;C=4,5"), (False, "A=5,4;B=3;C=2,1")]
)
def test_the_direction_comes_from_prices_although_the_raw_correlation_misleads(
    write, best_is_one, scale
):
    sales = sales_table()
    # The well-kept houses are the old, small and therefore cheap ones.
    sales["year_built"] += 12 * sales["condition"] - 60
    sales["living_area"] *= 1.25 ** sales["condition"]
    sales["price"] = (sales["price"] * 1.2 ** sales["condition"]).round()
    assert np.corrcoef(sales["condition"], sales["price"])[0, 1] > 0.3
    summary = run(
        "import_data",
        write(sales if best_is_one else sales.assign(condition=6 - sales["condition"])),
    )
    assert summary["condition"] == {"scale": scale, "origin": "inferred from prices"}


@pytest.mark.django_db
def test_without_evidence_no_direction_is_guessed_and_the_grades_are_kept(write):
    roll = sales_table().drop(columns=["price", "date"])
    summary = run("import_data", write(roll))
    assert summary["condition"]["scale"] is None
    assert "--condition-scale" in summary["condition"]["note"]
    assert set(Assessment.objects.values_list("grade", flat=True)) == set("12345")
    assert (
        run("import_data", write(sales_table()[["id", "price", "date"]]))["condition"]["scale"]
        == "A=1,2;B=3;C=4,5"
    )


@pytest.mark.django_db
def test_a_stated_scale_outlasts_later_imports(write):
    run("import_data", write(sales_table()), "--condition-scale", "A=1;B=2,3,4")
    assert (
        run("import_data", write(sales_table(seed=1)), "--confirm")["condition"]["scale"]
        == "A=1;B=2,3,4"
    )
