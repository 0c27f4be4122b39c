from controller import load_config
from controller.config.files import shipped_examples
from controller.lab.judge import LabTrial, scenarios_for, try_program
from controller.lab.verdict import LabVerdict
from tests.lab import variants


def example(rules):
    return f"{shipped_examples()[f'{rules}.py']}:Elevator"


def variant(name):
    return f"{variants.__file__}:{name}"


def lab(rules, program=None, cars=1, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    own = {"lab.rules": rules, "lab.program": program or example(rules), "elevators.count": cars}
    return load_config("lab", own | keys)


def judged(config, only=()):
    trials = [try_program(config, LabTrial(each)) for each in scenarios_for(config, only)]
    return LabVerdict.of(config, trials)


def having(result, rules):
    return [rule for rule in rules if rules[rule] == result]
