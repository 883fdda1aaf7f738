import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.build.versions import nearest_version


@pytest.mark.parametrize(
    ("wanted", "available", "nearest"),
    [
        ("7.3.1", ["7.3.0", "7.4.0", "7.4.2", "8.0.0"], "7.4.2"),
        ("1.9", ["1.10", "1.8"], "1.10"),
        ("1.2.0", ["1.3.0-alpha01", "1.4.0"], "1.4.0"),
        ("1.2.0-beta01", ["1.1.0", "1.2.0", "1.3.0"], "1.2.0"),
        ("2.9.0", ["2.7.0", "2.8.0", "3.0.0"], "2.8.0"),
        ("1.0.0", ["3.0.0", "2.0.0"], "2.0.0"),
        ("31.0-android", ["31.1-jre", "31.2-android"], "31.2-android"),
        ("8.2.0-10154469", ["8.1.0-10154469", "8.5.0-11315950"], "8.5.0-11315950"),
        ("1.0", ["1.0"], None),
    ],
)
def test_the_nearest_version(wanted, available, nearest):
    assert nearest_version(wanted, available) == nearest


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(), st.lists(st.text("0123.-abrc")))
def test_any_other_version_is_better_than_none(wanted, available):
    assert nearest_version(wanted, available) in (set(available) - {wanted} or {None})
