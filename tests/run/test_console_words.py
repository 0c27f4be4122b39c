"""Help, the narration's levels, and the answer to a press that does nothing."""

import pytest

from controller import InputError, Run, load_config
from controller.config.files import shipped_examples

LAB = {"lab.program": f"{shipped_examples()['ttk4235.py']}:Elevator"}


def live(name="three_floor", settings=None):
    run = Run(load_config(name, {"traffic.kind": "none", **(settings or {})}))
    run.script.console.interactive = True
    return run


@pytest.mark.parametrize(("name", "settings"), [("three_floor", {}), ("rounds", {}), ("lab", LAB)])
def test_live_help_is_short_and_names_every_word_and_each_has_more(name, settings):
    run = live(name, settings)
    shown = run.send("?")
    assert len(shown.splitlines()) <= 8 and max(map(len, shown.splitlines())) < 80
    for word in run.script.console.parser.words:
        assert word in shown.replace(",", " ").split()
        assert run.send(f"help {word}").startswith(word)
    assert "somebody who waits" in run.send("help picture")
    for heading in {line[:8].strip() for line in shown.splitlines()} - {"", "More"}:
        assert run.send(f"help {heading}")


def test_help_on_a_heading_explains_its_words():
    shown = live().send("help faults")
    assert "breakdown C on|off" in shown and "pause" not in shown
    assert live("rounds").send("help faults").strip() == "The rounds model has no such words."


def test_help_parts_a_long_usage_from_its_meaning():
    assert "release C up|down|cab F  let it go" in live("lab", LAB).send("help press")


def test_a_script_gets_the_whole_list_and_its_presses_get_no_answer():
    run = Run(load_config("three_floor"))
    assert run.send("help") == live().send("help all")
    assert "up F                  press the up button on floor F" in run.send("help")
    assert run.send("up 2\nup 2") == ""
    run.send("EXIT")
    assert run.events[-1].reason == "quit"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("help pace2", "no help on 'pace2'; did you mean pace"),
        ("pase", r"command 'pase'; did you mean pause or pace\?$"),
        ("stat", r"did you mean stats, status or at\?$"),
        ("lift 2", "unknown command 'lift'; try help$"),
        ("help lift", "no help on 'lift'; try help$"),
        ("help up", "up means nothing in the rounds model"),
        ("trace loud", "expected on, off, brief or full, got 'loud'"),
    ],
)
def test_a_wrong_choice(line, message):
    with pytest.raises(InputError, match=message):
        live("rounds").send(line)


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("up 2; up 2", "the up button on floor 2 is lit already"),
        ("fire on; up 2", "the fire alarm is on"),
        ("car 1 3; car 1 3", "button 3 in car 1 is lit already"),
        ("withdraw 1 on; car 1 3", "it is in withdrawn mode"),
        ("withdraw 1 on; stop 1 on; car 1 3", "it is withdrawn"),
        ("car 1 3; wait 1; open 1", "car 1 is moving"),
        ("car 1 3; wait 1; stop 1 on; open 1", "between floors"),
        ("open 1; open 1", "starts anew"),
        ("close 1", "is closed already"),
        ("open 1; obstruct 1 on; close 1", "something blocks the doorway"),
        ("fire on; close 1", "keeps its door open in fire recall mode"),
        ("stop 1 off", "stop is off already"),
        ("person 2 1; person 2 1", "Floor 2 is occupied"),
    ],
)
def test_a_press_that_does_nothing_gets_its_own_reason(script, answer):
    [said] = live().send(script.replace(";", "\n")).splitlines()
    assert answer in said


@pytest.mark.parametrize(
    ("name", "settings", "script"),
    [
        ("three_floor", {}, "car C 3; car C 1; open C; close C; stop C on; withdraw C off"),
        ("lab", LAB, "car C 3; hold C up 2; release C up 2; obstruct C on; kill C; restart C"),
    ],
)
def test_the_only_car_may_be_left_out_and_the_trace_names_it(name, settings, script):
    short, full = live(name, settings), live(name, settings)
    short.send(script.replace(" C", "").replace(";", "\n"))
    full.send(script.replace("C", "1").replace(";", "\n"))
    assert short.events == full.events
    given = [event.text for event in short.events if event.event == "command"]
    assert given == script.replace("C", "1").split("; ")


@pytest.mark.parametrize("line", ["car 3", "open", "stop on"])
def test_one_of_several_cars_must_be_named(line):
    with pytest.raises(InputError, match=r"expected: \w+ C"):
        live(settings={"elevators.count": 2}).send(line)


@pytest.mark.parametrize("line", ["help", "help all", "help faults", "help open"])
def test_help_tells_when_the_car_may_be_left_out(line):
    assert "may be left out" in live().send(line)
    assert "may be left out" not in live(settings={"elevators.count": 2}).send(line)


def test_completion_goes_on_with_or_without_the_only_car():
    one, two = (live(settings={"elevators.count": n}).script.console.parser for n in (1, 2))
    assert one.completions(["stop"]) == one.completions(["stop", "1"]) == ["on", "off"]
    assert one.completions(["stop", "on"]) == []
    assert two.completions(["stop"]) == ["1", "2"]


def test_a_press_is_judged_at_its_own_time():
    assert "lit already" in live().send("car 1 3\nup 1\nat 11 up 1")  # the car stops at 10


def test_trace_on_goes_back_to_the_level_before(in_process, tmp_path):
    levels = ["trace brief", "trace off", "trace on", "trace full", "trace off\ntrace on"]
    script = "".join(f"at {20 * n} {level}\nopen 1\nwait 9\n" for n, level in enumerate(levels))
    (tmp_path / "s").write_text(script)
    lines = in_process("three_floor", "--set", "traffic.kind=none", "--script", "s").out.split("\n")
    assert [float(line[:9]) for line in lines if "Car 1 closes its door" in line] == [8, 48]
    assert [float(line[:9]) for line in lines if "door of car 1 is closed" in line] == [68, 88]


@pytest.mark.parametrize(
    ("answer", "message"),
    [(lambda: 1 / 0, "failed in round 0, in test_"), (list, "failed in round 0: move_")],
)
def test_a_tick_model_s_plug_in_fails_in_a_round(answer, message):
    class Mine:
        def move_elevators(self, elevators, waiting):
            return answer()

    with pytest.raises(RuntimeError, match=message):
        Run(load_config("rounds"), Mine()).finish()
