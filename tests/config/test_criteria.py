import pytest

from controller import InputError
from controller.config.criteria import load_criteria

CASE = '[[cases]]\nname = "peak"\nmix = [1, 0, 0]\ndemand = 12\nlimits = {wait = 30}\n'


@pytest.mark.parametrize(
    ("name", "calculation", "cases"),
    [
        (
            "iso_office",
            (12, 30),
            [((100, 0, 0), 12, 30), ((85, 10, 5), 12, 35), ((45, 45, 10), 11, 40)],
        ),
        ("iso_hotel", (12, 40), [((50, 50, 0), 12, 40)]),
        ("iso_residential", (6, 60), [((50, 50, 0), 7, 60)]),
        ("bco_office", (None, None), [((85, 10, 5), 12, 25), ((45, 45, 10), 13, 40)]),
    ],
)
def test_the_shipped_sets_have_the_published_figures(name, calculation, cases):
    criteria = load_criteria(name)
    assert (criteria.calculation.capacity_percent, criteria.calculation.interval) == calculation
    assert [(c.mix, c.demand, c.alternatives[0]["wait"]) for c in criteria.cases] == cases
    assert ("2020" if name.startswith("iso") else "2014") in criteria.modelled_on


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[building]\nfloors = 3", "it has no [[cases]], so it is no set of criteria"),
        ("cases = []", "cases: expected from 1 to 20, got 0"),
        (CASE * 2, "the case 'peak': two have that name"),
        (CASE.replace("wait = 30", 'wait.p95 = 9, "wait.p95" = 8'), "'wait.p95' is given twice"),
        (CASE.replace("wait = 30", 'wait.p95 = "9"'), "cases.limits.wait.p95: expected a number"),
        (CASE.replace("{wait = 30}", "{}"), "the case 'peak': limits: give at least one"),
        (CASE.replace("1, 0, 0", "50, 50"), "mix: expected three shares"),
        (CASE.replace("12", "0"), "cases.demand: must be from 0.01 to 100"),
        (CASE.replace("demand = 12\n", ""), "cases.demand: this key is needed"),
        (f'{CASE}traffic = "own"', 'cases.mix: traffic = "own" takes its place'),
        (f'{CASE}traffic = "survey"', "cases.traffic: 'survey' is unknown"),
        (CASE.replace("peak", " "), "use 1 to 60 printable characters"),
        (f"duration = 1200\n{CASE}", "it must be longer than warm_up and cool_down"),
        (f"{CASE}duration = 3600", "cases.duration: unknown key"),
    ],
)
def test_a_wrong_file_names_its_cause(tmp_path, text, message):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError) as error:
        load_criteria(str(path))
    assert message in str(error.value)
    assert "mine.toml" in str(error.value)


def test_a_misspelt_name():
    with pytest.raises(InputError, match="did you mean iso_office"):
        load_criteria("iso-office")
