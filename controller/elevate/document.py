"""Reading an .elvx file. Its format is not published, so only what samples have shown is taken.

Cars and passengers each have a Standard and an Advanced block. Only the one that their mode names
is live. The other holds whatever was last typed there, and is neither checked nor read. Samples
have shown only Advanced cars and Standard passengers live.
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

BANK, PASSENGERS = "ElevatorData/Advanced/Configuration", "PassengerData/Standard"
SIMULATION = "AnalysisData/SimulationParameters"
# The attributes and children of each element that bears on a run, and where one chooses among
# settings, the known choices. The rest of a file is pick lists, titles and display settings.
_KNOWN = {
    ".": """DocumentData, JobData, AnalysisData, BuildingData, ElevatorData, PassengerData, Results,
        LogoFileName, LiftSimulatorServerMenuItem""",
    "DocumentData": "DataVersion=1.000000, ElevateVersion, DesignFileName, Saved",
    "AnalysisData": """Analysis, Dispatcher, Interfaces, SimulationParameters, RoundTripTime,
        Energy, OtherData""",
    "AnalysisData/Analysis": "AnalysisType=Simulation, MeasurementSystem=Metric",
    "AnalysisData/Dispatcher": "Algorithm, AdvancedSettings",
    "AnalysisData/Dispatcher/Algorithm": """AlgorithmSource=Standard, Mode=Up peak|Up peak 1,
        AlgorithmName=Group Collective|Mixed Control (Enhanced ACA)""",
    "AnalysisData/Interfaces": "Mode=Xml Mode Off",
    SIMULATION: """TimeSliceBetweenSimulationCalculations, NoOfTimeSlicesBetweenScreenUpdates,
        NoOfSimulationsToRunForEachConfiguration, NoOfLearningRuns, MinimumDwellCarCall,
        RandomNumberSeedForPassengerGenerator, MinimumDwellLandingCall, MinimumPhotocellDelay,
        PassengerLoadingTime, PassengerUnloadingTime, PassengerWalkingSpeed, LoggingEnabled,
        LoggingFromTime, LoggingLiftMode, LoggingyLiftIndex, LoggingPassengerMode,
        LoggingPersonIndex, LoggingCallMode, LoggingCallIndex""",
    "BuildingData": """Floor, SpeedFill, NoOfFloors, UseFloorLevel=0, LowestFloorFirst=True,
        NoShafts=0, NoConnections=0, AbsenteeismPercent, BuildingType, Express=0,
        ExpressStartPosition=0.000000, ExpressEndPosition=0.000000""",
    "BuildingData/Floor": """FloorName, FloorLevel, NoOfPeople, Area, AreaPerPerson,
        EntranceFloor=True|False, UserInterface=0""",
    "ElevatorData": "ElevatorDataMode=Advanced, Standard, Advanced, StandardValues, XDispatch",
    "ElevatorData/Advanced": "Configuration",
    BANK: "NoOfLifts, Car",
    f"{BANK}/Car": """FloorServed, DriveEnergy, Id, CarType=Single Deck,
        Capacity, FloorAreaM2, DoorPreOpening, DoorOpenTime, DoorCloseTime, HomeDoorDwell1,
        HomeDoorDwell2, DoorDwell1, DoorDwell2, MaxDoorReOpenings, Speed, Acceleration, Jerk,
        MotorStartDelay, LevelingDelay, HomeFloor, MGShutDownAfterTime, MGRestartTime, HomeShaft,
        VelocityXAxis, AccelerationXAxis, JerkXAxis, LoadConnectionDelayXAxis,
        UnLoadConnectionDelayXAxis, StandardMetricCapacity, StandardImperialCapacity,
        StandardMetricSpeed, StandardImperialSpeed, m_StandardNoLifts""",
    f"{BANK}/Car/FloorServed": "FloorName, FloorIndex, Doors=Front Doors",
    "ElevatorData/XDispatch/Floor": """FloorName, DestinationButtons=True|False,
        UpCallsServedUpPeak=True, DownCallsServedUpPeak=True""",
    "PassengerData": """PassengerDataMode=Standard, Standard, Advanced, PassengerDataFile,
        Calculator, Traffic""",
    PASSENGERS: """LoadingTime, UnloadingTime, PassengerMass, CapacityFactorByMass, PassengerAreaM2,
        CapacityFactorByAreaPerCent, StairFactor, StartTimeHours, StartTimeMins, EndTimeHours,
        EndTimeMins, Arrangement=Conventional for Single Deck elevators, FirstFloorServedUpperZone,
        Template=Constant traffic (% building pop per 5 mins), HandlingCapacity, Incoming, Outgoing,
        Interfloor, MinHC, MaxHC, StepDuration, StepHeight, Floor""",
    f"{PASSENGERS}/Floor": "EntranceBias",
}

_ADVICE = """Change that in Elevate, import a copy saved from there, and then edit the config.
  Do not change a mode or the units in a text editor: the numbers would be stale or wrong."""


@frozen
class Node:
    """An element, which names its place in the file when a value is missing or unusable."""

    element: Element
    place: str = ""

    def all(self, path: str) -> list["Node"]:
        found, place = self.element.findall(path), f"{self.place}/{path}".lstrip("/")
        several = len(found) > 1
        return [Node(e, f"{place}[{n}]" if several else place) for n, e in enumerate(found, 1)]

    def exactly(self, count: float, path: str) -> list["Node"]:
        if len(found := self.all(path)) != count:
            raise self.error(path, f"expected {count:g} of these, but there are {len(found)}")
        return found

    def one(self, path: str) -> "Node":
        return self.exactly(1, path)[0]

    def text(self, name: str) -> str:
        """Returns an attribute or a child's text, on one line and without control characters."""
        text = " ".join(self.element.get(name, self.element.findtext(name, "")).split())
        return printable(text)

    def number(self, name: str, least: float = 0, most: float = 1e10) -> float:
        if not (text := self.text(name)):
            raise self.error(name, "it is missing")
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
            raise InputError("\n  ".join(["it has what cannot be imported:", *unknown, _ADVICE]))
    return root


def settings(text: str) -> dict[str, str]:
    """Reads "a=1, b" as {"a": "1", "b": ""}."""
    return dict(each.strip().partition("=")[::2] for each in text.split(","))


def _unknown(root: Node) -> Iterator[str]:
    for path, names in _KNOWN.items():
        known = settings(names)
        if not (nodes := root.all(path)):
            yield f"{path} is missing"
        for node in nodes:
            for name in (*node.element.attrib, *(child.tag for child in node.element)):
                if name not in known:
                    yield f"{quoted(name)} in {path.strip('.') or 'the file'} is unknown"
            for name, choices in known.items():
                if choices and (text := node.text(name)) not in choices.split("|"):
                    only = " or ".join(map(quoted, choices.split("|")))
                    found = quoted(text) if text else "missing"
                    yield f"{path}/{name} is {found}; only {only} is known"
