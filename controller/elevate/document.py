"""Reading an .elvx file. Its format is not published, so only what samples have shown is taken.

Cars and passengers each have a Standard and an Advanced block. Only the one that their mode names
is live. The other holds whatever was last typed there, and is neither checked nor read.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from attrs import frozen
from defusedxml import DTDForbidden, ElementTree

from controller.config.files import read_bytes
from controller.errors import InputError, blaming, printable, quoted

MAX_BYTES = 20_000_000  # docs/elevate.md states it
MAX_NAMED = 10  # of the unknown things, in one message

_PEOPLE = """LoadingTime, UnloadingTime, PassengerMass, CapacityFactorByMass, PassengerAreaM2,
    CapacityFactorByAreaPerCent, StairFactor"""
_CAR = "ElevatorData/Advanced/Configuration/Car"
_AUTO = "Specified|Auto|Auto (CIBSE Guide D 2020)"
# The attributes and children of each element that bears on a run, and where one chooses among
# settings, the known choices. The rest of a file is pick lists, titles and display settings.
_KNOWN = {
    ".": """DocumentData, JobData, AnalysisData, BuildingData, ElevatorData, PassengerData, Results,
        LogoFileName, LiftSimulatorServerMenuItem""",
    "DocumentData": "DataVersion=1.000000, ElevateVersion, DesignFileName, Saved",
    "AnalysisData": """Analysis, Dispatcher, Interfaces, SimulationParameters, RoundTripTime,
        Energy, OtherData""",
    "AnalysisData/Analysis": "AnalysisType=Simulation, MeasurementSystem=Metric",
    "AnalysisData/Dispatcher/Algorithm": """AlgorithmSource=Standard, Mode=Up peak|Up peak 1,
        AlgorithmName=Group Collective|Mixed Control (Enhanced ACA)""",
    "AnalysisData/Interfaces": "Mode=Xml Mode Off",
    "BuildingData": """Floor, SpeedFill, NoOfFloors, UseFloorLevel=0, LowestFloorFirst=True,
        NoShafts=0, NoConnections=0, AbsenteeismPercent, BuildingType, Express=0,
        ExpressStartPosition=0.000000, ExpressEndPosition=0.000000""",
    "BuildingData/Floor": """FloorName, FloorLevel, NoOfPeople, Area, AreaPerPerson,
        EntranceFloor=True|False, UserInterface=0""",
    "ElevatorData": """ElevatorDataMode=Standard|Advanced, Standard, Advanced, StandardValues,
        XDispatch""",
    "ElevatorData/Standard": f"""NoOfElevatorsMode=Specified, NoOfLifts, MinNoOfLifts, MaxNoOfLifts,
        CarType=Single Deck, CapacityMode=2, Capacity, MinCapacity, MaxCapacity, CarAreaM2,
        CarAreaMode={_AUTO}, DoorMode={_AUTO}, AccelerationMode={_AUTO}, JerkMode={_AUTO}, Pre-Open,
        Open, Close, DoorDwell1, DoorDwell2, SpeedMode=Specified, Speed, MinSpeed, MaxSpeed, Jerk,
        Acceleration, StartDelay, LevelingDelay, HomeFloor, ResultFilter, MaxAWTFilter,
        MaxAJTFilter, MaxInterval, MaxCapacityFactor, Min5MinHandlingCapacity, DriveModel""",
    "ElevatorData/Advanced": "Configuration",
    "ElevatorData/Advanced/Configuration": "NoOfLifts, Car",
    _CAR: """FloorServed, DriveEnergy, Id, CarType=Single Deck,
        Capacity, FloorAreaM2, DoorPreOpening, DoorOpenTime, DoorCloseTime, HomeDoorDwell1,
        HomeDoorDwell2, DoorDwell1, DoorDwell2, MaxDoorReOpenings, Speed, Acceleration, Jerk,
        MotorStartDelay, LevelingDelay, HomeFloor, MGShutDownAfterTime, MGRestartTime, HomeShaft,
        VelocityXAxis, AccelerationXAxis, JerkXAxis, LoadConnectionDelayXAxis,
        UnLoadConnectionDelayXAxis, StandardMetricCapacity, StandardImperialCapacity,
        StandardMetricSpeed, StandardImperialSpeed, m_StandardNoLifts""",
    f"{_CAR}/FloorServed": "FloorName, FloorIndex, Doors=Front Doors",
    "ElevatorData/XDispatch/Floor": """FloorName, DestinationButtons=True|False,
        UpCallsServedUpPeak=True, DownCallsServedUpPeak=True""",
    "PassengerData": """PassengerDataMode=Standard|Advanced, Standard, Advanced, PassengerDataFile,
        Calculator, Traffic""",
    "PassengerData/Standard": f"""{_PEOPLE}, StartTimeHours, StartTimeMins, EndTimeHours,
        EndTimeMins, Arrangement=Conventional for Single Deck elevators, FirstFloorServedUpperZone,
        Template=Constant traffic (% building pop per 5 mins), HandlingCapacity, Incoming, Outgoing,
        Interfloor, MinHC, MaxHC, StepDuration, StepHeight, Floor""",
    "PassengerData/Advanced/Period": f"""{_PEOPLE}, Number, StartTime, EndTime, PeriodNotes,
        PassengerDemand""",
}


@frozen
class Node:
    """An element, which names its place in the file when a value is missing or unusable."""

    element: Element
    place: str = ""

    def all(self, path: str) -> list["Node"]:
        found, place = self.element.findall(path), f"{self.place}/{path}".lstrip("/")
        return [Node(e, f"{place}[{n}]" if found[1:] else place) for n, e in enumerate(found, 1)]

    def exactly(self, count: float, path: str) -> list["Node"]:
        if len(found := self.all(path)) != count:
            raise self.error(path, f"expected {count:g} of these, but there are {len(found)}")
        return found

    def one(self, path: str) -> "Node":
        return self.exactly(1, path)[0]

    def live(self, tag: str) -> "Node":
        return self.one(tag).one(self.one(tag).text(f"{tag}Mode", needed=True))

    def text(self, name: str, needed: bool = False) -> str:
        """Returns an attribute or a child's text, on one line and without control characters."""
        text = " ".join(self.element.get(name, self.element.findtext(name, "")).split())
        if needed and not text:
            raise self.error(name, "it is missing")
        return printable(text)

    def number(self, name: str, least: float = 0, most: float = 1e10) -> float:
        text = self.text(name, needed=True)
        with suppress(ValueError):
            if least <= float(text) <= most:
                return float(text)
        raise self.error(name, f"expected a number from {least:g} to {most:g}, not {quoted(text)}")

    def error(self, name: str, problem: str) -> InputError:
        return InputError(f"{self.place}/{name}: {problem}".lstrip("/"))


def read_document(path: Path) -> Node:
    data = read_bytes(path, MAX_BYTES)
    with blaming(str(path)):
        try:
            root = Node(ElementTree.fromstring(data, forbid_dtd=True))
        except DTDForbidden:
            raise InputError("it has a DOCTYPE, as Elevate's files do not; remove that") from None
        except (ElementTree.ParseError, ValueError, LookupError) as error:  # two are for encodings
            raise InputError(f"not a whole .elvx file ({error}); save it from Elevate") from None
        if root.element.tag != "ElevateDocument":
            raise InputError(f"not an .elvx file: it holds {quoted(root.element.tag)}")
        if unknown := list(dict.fromkeys(_unknown(root)))[:MAX_NAMED]:
            advice = "Change that in a copy of the file, import the copy, and then edit the config."
            raise InputError("\n  ".join(["it has what cannot be imported:", *unknown, advice]))
    return root


def _unknown(root: Node) -> Iterator[str]:
    stale = tuple(
        f"{tag}/{block}"
        for tag in ("ElevatorData", "PassengerData")
        for block in ("Standard", "Advanced")
        if block != root.one(tag).text(f"{tag}Mode")
    )
    for path, names in _KNOWN.items():
        known = dict(name.strip().partition("=")[::2] for name in names.split(","))
        for node in [] if path.startswith(stale) else root.all(path):
            for name in dict.fromkeys([*node.element.attrib, *(e.tag for e in node.element)]):
                if name not in known:
                    yield f"{quoted(name)} in {path.strip('.') or 'the file'} is unknown"
                elif known[name] and node.text(name) not in (choices := known[name].split("|")):
                    only = " or ".join(map(quoted, choices))
                    yield f"{path}/{name} is {quoted(node.text(name))}; only {only} is known"
