"""From an Elevate project to a config's keys, with a note of all that does not carry over."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import PureWindowsPath
from statistics import fmean, mode

from controller.building.floors import Floors
from controller.building.site import Site
from controller.config.limits import MAX_CARS
from controller.config.loading import TomlTable, config_from
from controller.config.ranges import with_ranges_spelt_out
from controller.config.schema import Building, Config
from controller.design.tower import ranges
from controller.elevate.document import BANK, PASSENGERS, SIMULATION, Node, settings
from controller.errors import InputError, blaming, quoted
from controller.text import listed

_JOB = {"title": "JobTitle", "number": "JobNo", "notes": "CalculationTitle", "author": "MadeBy"}
_JOB |= {"checked_by": "CheckedBy", "company": "Company"}
_ALGORITHMS = {"Group Collective": "eta", "Mixed Control (Enhanced ACA)": "destination"}
PARKING = "lobby"  # idle cars return to their home floor
_MOTION = {
    "speed": "Speed",
    "acceleration": "Acceleration",
    "jerk": "Jerk",
    "start_delay": "MotorStartDelay",
    "levelling_delay": "LevelingDelay",
}
_DOORS = {
    "opening": "DoorOpenTime",
    "closing": "DoorCloseTime",
    "pre_opening": "DoorPreOpening",
    "dwell": "DoorDwell1",
    "closing_delay": "DoorDwell2",
}
_ROOM = ("CapacityFactorByMass", "PassengerMass", "CapacityFactorByAreaPerCent", "PassengerAreaM2")
# What to say where an element's settings, which have no counterpart, are not these idle ones.
_LEFT_OUT = {
    "The stair factor is left out: everyone takes a lift.": (PASSENGERS, "StairFactor=0.000000"),
    "The motor generators never shut down.": (
        f"{BANK}/Car",
        "MGShutDownAfterTime=0.000000, MGRestartTime=0.000000",
    ),
    "Anti-bunching is left out.": ("BuildingData/SpeedFill", "AntiBunching=False"),
    "The dispatcher gets no learning runs.": (SIMULATION, "NoOfLearningRuns=0"),
    "The simulation parameters' time slice, dwells and passenger times are left out.": (
        SIMULATION,
        """TimeSliceBetweenSimulationCalculations=0.100000, MinimumDwellCarCall=2000,
        MinimumDwellLandingCall=2000, MinimumPhotocellDelay=2000, PassengerLoadingTime=1200,
        PassengerUnloadingTime=1200, PassengerWalkingSpeed=1400""",
    ),
    "Energy comes from hoistway's model, not from the file's drive data.": (
        "AnalysisData/Energy",
        "EnergyModel=Off",
    ),
    "`hoistway calculate` does not add the file's round trip losses.": (
        "AnalysisData/RoundTripTime",
        "Losses=0.000000",
    ),
    "The filters on results are left out; put limits in a criteria file.": (
        "Results",
        """HandlingCapacityOption=0, IntervalOption=0, WaitingTimeOption=0, TransitTimeOption=0,
        TimeToDestinationOption=0, SimulationTimeOption=0, CapacityFactorByMassOption=filter off,
        CapacityFactorByAreaOption=filter off""",
    ),
    "The file limits its results to some times or one run; here all are measured.": (
        "Results",
        "StartTime=0.000000, EndTime=86340.000000, SelectedRunNo=0",
    ),
    "The file keeps some periods' people out of its results; here all are measured.": (
        "Results/FilterPassengersInPeriod/InPeriod",
        "Value=1",
    ),
}
_NEVER = 1_000_000  # reopenings, for a car without a limit beside one with


class Translation:
    """`table` has the config's keys, and `notes` say where it differs from the file."""

    def __init__(self, root: Node) -> None:
        self.root, self.notes = root, list[str]()
        building = root.one("BuildingData")
        self._levels = building.exactly(building.number("NoOfFloors"), "Floor")
        with blaming("BuildingData/Floor"):
            self._floors = Floors.of(tuple(each.text("FloorName") for each in self._levels))
        if any(".." in name for name in self._floors.names):
            raise building.error("Floor", "two dots in a name would mean a range; rename the floor")
        bank, self._passengers = root.one(BANK), root.one(PASSENGERS)
        self._cars = bank.exactly(bank.number("NoOfLifts", 1, MAX_CARS), "Car")

        dispatch = self._dispatch()
        elevators, doors = self._elevators(), self._doors()
        homes = [self._floors.name(self._index(car, "HomeFloor")) for car in self._cars]
        self.notes.append(
            f"The home floor, {mode(homes)}, becomes the lobby: idle cars return there, and the "
            "interval is measured there."
        )
        if len(set(homes)) > 1:
            elevators["start_floor"] = homes
            self.notes.append("A car with another home floor only starts there.")
        people, entrances = self._riders(self._people(building))
        duration, traffic = self._constant_traffic()
        levels = [each.number("FloorLevel", -1e4) for each in self._levels]
        heights = [round(above - below, 6) for below, above in pairwise(levels)]
        if min(heights) <= 0:
            raise building.error("Floor", "each FloorLevel must be above the one before")
        self.table: TomlTable = {
            "seed": int(root.one(SIMULATION).number("RandomNumberSeedForPassengerGenerator")),
            "duration": duration,
            "project": {
                key: job.text(name) or None
                for job in root.all("JobData")
                for key, name in _JOB.items()
            },
            "building": {
                "floors": _with_ranges(self._floors.names),
                "floor_height": self._by_range(heights) if len(set(heights)) > 1 else heights[0],
                "lobby": mode(homes),
                "entrances": self._by_range(entrances),
                "population": self._by_range(people),
            },
            "elevators": elevators,
            "doors": doors,
            "dispatch": dispatch,
            "traffic": traffic,
        }
        self._note_the_rest()

    def _dispatch(self) -> TomlTable:
        chosen = self.root.one("AnalysisData/Dispatcher/Algorithm")
        name, peak = chosen.text("AlgorithmName"), chosen.text("Mode")
        algorithm = _ALGORITHMS[name]
        keypads = algorithm == "destination"
        for hall in self.root.exactly(len(self._floors), "ElevatorData/XDispatch/Floor"):
            if hall.text("DestinationButtons") != str(keypads):
                where = "every floor" if keypads else "no floor"
                raise hall.error("DestinationButtons", f"{name} needs keypads on {where}")
        self.notes.append(
            f"Elevate's {name}, its mode {peak} and its settings are not copied: hoistway's "
            f"{algorithm} stands in, so waits will differ."
        )
        return {"algorithm": algorithm, "options": {algorithm: {"parking": PARKING}}}

    def _elevators(self) -> TomlTable:
        mass_share, mass, area_share, area = (self._passengers.number(key, 0.01) for key in _ROOM)
        loads = [car.number("Capacity", 100, 20_000) for car in self._cars]
        by_mass = [load * mass_share / 100 / mass for load in loads]
        by_area = [car.number("FloorAreaM2") * area_share / 100 / area for car in self._cars]
        people = [int(round(n, 6)) for n in map(min, by_mass, by_area)]  # 1.4 / 0.2 must come to 7
        is_usual = people == [_usual_capacity(load) for load in loads]
        size = {"rated_load": _each(loads)} if is_usual else {"capacity": _each(people)}
        sizes = dict.fromkeys(f"{n} in {load:g} kg" for n, load in zip(people, loads, strict=True))
        self.notes.append(
            f"A car's size is the whole people who fit by both mass and area: {listed([*sizes])}."
        )
        self.notes.append("The file has no bypass load: cars pass hall calls when 80% full.")
        served = [
            [self._index(f, "FloorIndex") for f in car.all("FloorServed")] for car in self._cars
        ]
        everywhere = all(len(set(s)) == len(self._floors) for s in served)
        serves = None if everywhere else [ranges(self._floors, set(each)) for each in served]
        return {"count": len(self._cars), **size, **self._per_car(_MOTION), "serves": serves}

    def _doors(self) -> TomlTable:
        self.notes.append(
            "Door dwell 1 is taken as the least time that the doors stay open, and dwell 2 as "
            "their wait after the last person."
        )
        dwells = [(car, f"DoorDwell{n}") for car in self._cars for n in "12"]
        if any(car.text(f"Home{name}") != car.text(name) for car, name in dwells):
            self.notes.append("The home floor's own dwell times are left out: it has the others'.")
        times = [self._passengers.number(name) for name in ("LoadingTime", "UnloadingTime")]
        if len(set(times)) > 1:
            both = " and ".join(f"{each:g}" for each in times)
            self.notes.append(f"Loading and unloading take {both} s a person. Both get the mean.")
        doors = self._per_car(_DOORS) | {"transfer": fmean(times)}
        limits = [car.number("MaxDoorReOpenings", -1) for car in self._cars]
        if any(limit >= 0 for limit in limits):
            doors["max_reopenings"] = _each([_NEVER if limit < 0 else limit for limit in limits])
        return doors

    def _people(self, building: Node) -> list[float]:
        people = [floor.number("NoOfPeople") for floor in self._levels]
        for floor, count in zip(self._levels, people, strict=True):
            area, each = floor.number("Area", -1), floor.number("AreaPerPerson", -1)
            if min(area, each) > 0 and abs(area / each - count) >= 1:  # either may be stale
                problem = f"it is {count:g}, but the area gives {area / each:.0f}; make them agree"
                raise floor.error("NoOfPeople", problem)
        if absent := building.number("AbsenteeismPercent", most=100):
            self.notes.append(f"Of {sum(people):,.0f} people, the {absent:g}% absent are left out.")
        return [each * (1 - absent / 100) for each in people]

    def _riders(self, people: list[float]) -> tuple[list[float], list[float]]:
        """Returns the population and the entrances' shares, less the trips that need no lift.

        Elevate drops a trip from an entrance to itself, where the generator here draws another
        destination. Scaling both ends gives each floor Elevate's arrival rate, at any demand.
        """
        biases = zip(self._levels, self._passengers.exactly(len(people), "Floor"), strict=True)
        shares = [
            bias.number("EntranceBias") if floor.text("EntranceFloor") == "True" else 0
            for floor, bias in biases
        ]
        _check_percentages(self._passengers, "Floor/EntranceBias", shares)
        both, everyone = list(zip(people, shares, strict=True)), sum(people)
        riders = [here * (1 - share / 100) for here, share in both]
        if not any(riders):
            raise InputError("BuildingData: nobody needs a lift; give the floors their people")
        if riders != people:
            self.notes.append(
                f"Of the {everyone:,.0f} people present, {everyone - sum(riders):,.0f} enter on "
                "their own floor and need no lift. They are left out of its population and its "
                "share as an entrance, and make no trips between floors either. So each floor has "
                "Elevate's rate of people coming and going, but their destinations differ a little."
            )
        return riders, [share * (1 - here / everyone) for here, share in both]

    def _constant_traffic(self) -> tuple[float, TomlTable]:
        data = self._passengers
        start, end = (
            data.number(f"{each}TimeHours") * 3600 + data.number(f"{each}TimeMins") * 60
            for each in ("Start", "End")
        )
        if end <= start:
            raise data.error("EndTimeHours", "the traffic must end after it starts")
        mix = [data.number(name) for name in ("Incoming", "Outgoing", "Interfloor")]
        _check_percentages(data, "Incoming, Outgoing and Interfloor", mix)
        return end - start, {"demand": data.number("HandlingCapacity"), "mix": mix}

    def _note_the_rest(self) -> None:
        for note, (path, idle) in _LEFT_OUT.items():
            nodes, usual = self.root.all(path), settings(idle)
            if any(node.text(name) not in ("", usual[name]) for node in nodes for name in usual):
                self.notes.append(note)
        for logo in filter(None, (job.text("LogoFile") for job in self.root.all("JobData"))):
            name = quoted(PureWindowsPath(logo).name)
            self.notes.append(f"The logo, {name}, is not in the file; set project.logo.")
        self.notes.append("A seed brings other people here, so compare the means of many runs.")

    def _index(self, node: Node, name: str) -> int:
        return int(node.number(name, 1, len(self._floors)))

    def _per_car(self, names: dict[str, str]) -> TomlTable:
        return {key: _each([car.number(name) for car in self._cars]) for key, name in names.items()}

    def _by_range(self, values: Sequence[float]) -> TomlTable:
        """Returns a table of the floors' values, in which like neighbours share an entry."""
        table: TomlTable = {}
        for value, run in groupby(range(1, len(values) + 1), key=lambda n: values[n - 1]):
            table |= dict.fromkeys(ranges(self._floors, list(run)) if value else (), value)
        return table


def _each(values: Sequence[float]) -> float | Sequence[float]:
    return values if len(set(values)) > 1 else values[0]


def _usual_capacity(load: float) -> int:
    site = Site.of(config_from({"elevators": {"rated_load": load}}, {}, "Capacity"))
    return site.banks[0].cars[0].capacity


def _check_percentages(node: Node, name: str, shares: Sequence[float]) -> None:
    if abs(sum(shares) - 100) > 0.5:
        raise node.error(name, f"these add up to {sum(shares):g}%; make it 100")


def _with_ranges(names: Sequence[str]) -> list[str]:
    """Shorten `building.floors`, wherever loading a range gives the names back."""
    runs = [[names[0]]]
    for name in names[1:]:
        runs.append([name])
        with suppress(InputError):  # "1..1000" is past the limit
            trial = Config(building=Building(floors=(f"{runs[-2][0]}..{name}",)))
            if with_ranges_spelt_out(trial).building.floors == (*runs[-2], name):
                runs[-2:] = [[*runs[-2], name]]
    return [each for run in runs for each in ([f"{run[0]}..{run[-1]}"] if run[2:] else run)]
