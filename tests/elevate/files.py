"""An invented residential tower, as Elevate would save it: with stale blocks that contradict it."""

from xml.etree.ElementTree import fromstring, tostring

NAMES = [f"Level {n}" for n in (-3, -2, -1, *range(1, 29))]
LEVELS = [0, 3, 6, 9.5, *(14.7 + 3.1 * n for n in range(27))]
PEOPLE = [0] * 3 + [14] * 28
BIASES = [10, 10, 10, 70] + [0] * 27
CAR = "ElevatorData/Advanced/Configuration/Car"
ROOM = """PassengerMass="75.000000" CapacityFactorByMass="80" PassengerAreaM2="0.210000"
    CapacityFactorByAreaPerCent="100" StairFactor="0.000000" """


def tower(changes=()):
    """`changes` maps "path@attribute", or "path" for an element's text, to a value or None."""
    floors = "".join(
        f"""<Floor FloorName="{name}" FloorLevel="{level:f}" NoOfPeople="{people}" Area="0.000000"
        AreaPerPerson="-1.000000" EntranceFloor="{bias > 0}" UserInterface="0"/>"""
        for name, level, people, bias in zip(NAMES, LEVELS, PEOPLE, BIASES, strict=True)
    )
    served = "".join(
        f'<FloorServed FloorName="{name}" FloorIndex="{n}" Doors="Front Doors"/>'
        for n, name in enumerate(NAMES, 1)
    )
    car = f"""<Car CarType="Single Deck" Capacity="1050.000000" FloorAreaM2="2.310000"
        DoorPreOpening="0.300000" DoorOpenTime="2.200000" DoorCloseTime="3.400000"
        HomeDoorDwell1="3.500000" HomeDoorDwell2="1.500000" DoorDwell1="3.500000"
        DoorDwell2="1.500000" MaxDoorReOpenings="-1" Speed="2.000000" Acceleration="0.800000"
        Jerk="1.100000" MotorStartDelay="0.600000" LevelingDelay="0.200000" HomeFloor="4"
        MGRestartTime="0.000000">{served}</Car>"""
    hall = 'DestinationButtons="False" UpCallsServedUpPeak="True" DownCallsServedUpPeak="True"'
    halls = "".join(f'<Floor FloorName="{name}" {hall}/>' for name in NAMES)
    biases = "".join(f'<Floor EntranceBias="{bias:f}"/>' for bias in BIASES)
    root = fromstring(f"""<ElevateDocument>
    <DocumentData DataVersion="1.000000"/>
    <JobData JobTitle="Riverside tower" JobNo="J-104" CalculationTitle="Stage 2" MadeBy="The author"
        CheckedBy="The checker" LogoFile="" Company="The firm"/>
    <AnalysisData>
        <Analysis AnalysisType="Simulation" MeasurementSystem="Metric"/>
        <Dispatcher>
            <Algorithm AlgorithmSource="Standard" AlgorithmName="Group Collective"
                Mode="Up peak 1"/>
        </Dispatcher>
        <Interfaces Mode="Xml Mode Off"/>
        <SimulationParameters NoOfSimulationsToRunForEachConfiguration="2" NoOfLearningRuns="0"
            RandomNumberSeedForPassengerGenerator="7" PassengerLoadingTime="1200"/>
        <RoundTripTime Losses="0.000000"/><Energy EnergyModel="Off"/>
    </AnalysisData>
    <BuildingData NoOfFloors="31" AbsenteeismPercent="0.000000" BuildingType="3" Express="0"
        ExpressStartPosition="0.000000" ExpressEndPosition="0.000000" UseFloorLevel="0"
        LowestFloorFirst="True" NoShafts="0" NoConnections="0">
        {floors}<SpeedFill AntiBunching="False"/>
    </BuildingData>
    <ElevatorData ElevatorDataMode="Advanced">
        <Standard NoOfLifts="5" Capacity="1600.000000" CarAreaMode="Auto" CarAreaM2="2.000000"
            DoorMode="Auto" Pre-Open="0.100000" Open="1.700000" Close="2.600000"
            DoorDwell1="4.000000" DoorDwell2="1.000000" Speed="5.000000" Acceleration="1.200000"
            Jerk="1.600000" StartDelay="0.400000" LevelingDelay="0.000000" HomeFloor="3"/>
        <Advanced><Configuration NoOfLifts="2">{car}{car}</Configuration></Advanced>
        <XDispatch>{halls}</XDispatch>
    </ElevatorData>
    <PassengerData PassengerDataMode="Standard">
        <Standard StartTimeHours="7" StartTimeMins="30" EndTimeHours="8" EndTimeMins="15" {ROOM}
            LoadingTime="1.300000" UnloadingTime="1.300000">
            <Arrangement>Conventional for Single Deck elevators</Arrangement>
            <Template>Constant traffic (% building pop per 5 mins)</Template>
            <HandlingCapacity>1.000000</HandlingCapacity>
            <Incoming>50.000000</Incoming><Outgoing>50.000000</Outgoing>
            <Interfloor>0.000000</Interfloor>{biases}
        </Standard>
        <Advanced><Period StartTime="00:00" EndTime="09:00" LoadingTime="0.900000"
            StairFactor="5.000000"><PassengerDemand><From FloorName="Level -3" ArrivalRate="99">
            <To FloorName="Level 3" DestinationProbability="14"/>
        </From></PassengerDemand></Period></Advanced>
    </PassengerData>
    <Results WaitingTimeOption="0" MaxAWT="20.000000" StartTime="0.000000">
        <FilterPassengersInPeriod><InPeriod Value="1"/></FilterPassengersInPeriod>
        <Configs><Config AWT="-1.000000" LWT="-1.000000" ATT="-1.000000" IsAnalysed="1"/></Configs>
    </Results>
    </ElevateDocument>""")
    for place, value in dict(changes).items():
        path, _, attribute = place.partition("@")
        assert root.findall(path), path
        for element in root.findall(path):
            if attribute and value is None:
                del element.attrib[attribute]
            elif attribute:
                element.set(attribute, str(value))
            elif value is None:
                next(parent for parent in root.iter() if element in parent).remove(element)
            else:
                element.text = str(value)
    return tostring(root, encoding="unicode")
