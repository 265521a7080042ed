import pytest

from engine.problems import InputError
from studies.settings import Settings


def test_text_is_taken_as_typed():
    typed = {"workers": "3", "warmup": "auto", "precision": "0.5%", "require": "wip<=3"}
    assert Settings.of(typed) == Settings(
        workers=3, warmup="auto", precision=0.005, require=["wip<=3"]
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("replications", 0),
        ("replications", 2.5),
        ("replications", 10**12),
        ("run_length", 0),
        ("run_length", "nan"),
        ("run_length", float("inf")),
        ("warmup", -1),
        ("seed", -1),
        ("workers", "many"),
        ("precision", "5"),
        ("set", ["a=1"]),
    ],
)
def test_a_bad_value_is_refused_by_its_flag(name, value):
    with pytest.raises(InputError) as caught:
        Settings.of({name: value})
    assert [problem.where for problem in caught.value.problems] == ["--" + name.replace("_", "-")]


def test_all_mistakes_are_reported_with_the_nearest_name():
    with pytest.raises(InputError, match=r"(?s)Did you mean 'replications'.*--workers"):
        Settings.of({"replicatons": 3, "workers": 0})
