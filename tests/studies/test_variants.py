import pytest

from controller import InputError
from controller.cli.study import parse_axis
from controller.studies.variants import grid


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("4, 5", ["4", "5"]),
        ("eta,my rules.py:Mine,a.b:C", ["eta", "my rules.py:Mine", "a.b:C"]),
        ("[8, 8],13,[[1, 2], [3]]", ["[8, 8]", "13", "[[1, 2], [3]]"]),
        ("{G = 80, P = 20},{G = 1}", ["{G = 80, P = 20}", "{G = 1}"]),
        ('"a,b.csv",["],", "x"]', ['"a,b.csv"', '["],", "x"]']),
        ("bob's.csv,ann's.csv", ["bob's.csv", "ann's.csv"]),
    ],
)
def test_only_the_commas_between_values_separate(text, values):
    assert [choice.label for choice in parse_axis(f"key={text}").choices] == values


def test_a_grid_has_every_combination_and_wins_over_set():
    axes = [parse_axis("elevators.count=2,3"), parse_axis("doors.dwell=1,5")]
    variants = grid("office", {"doors.dwell": 9, "doors": {"opening": 1}}, axes)
    configs = [variant.inputs.config for variant in variants]
    assert [(c.elevators.count, c.doors.dwell) for c in configs] == [(2, 1), (2, 5), (3, 1), (3, 5)]
    assert {config.doors.opening for config in configs} == {1}
    assert variants[1].label == "elevators.count=2 doors.dwell=5"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["elevators.count"], "expected KEY=A,B"),
        (["elevators.count=1,,2"], "a value is missing"),
        (["elevators.capacity=[1,2"], "not valid TOML"),
        (["seed=1,2"], "runs on the same seeds"),
        (["drain=true", "drain=false"], "given twice"),
        (["elevators.cuont=1,2"], "did you mean count"),
        (["elevators.count=1,0"], "must be from 1"),
        (["dispatch.algorithm=eta,absent.py:Mine"], "absent.py: cannot read it"),
        (["traffic.path=absent.csv"], "absent.csv: cannot read it"),
        ([f"doors.{key}=1,2,3,4,5,6,7,8" for key in ("dwell", "opening", "closing")], "512 var"),
    ],
)
def test_bad_variants_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        grid("office", {}, [parse_axis(text) for text in texts])
