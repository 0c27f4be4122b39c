"""The tables of a run's summary."""

from controller.analysis.figures import Record, Summary
from controller.analysis.statistics.times import TIMES
from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.report.clock import Clock
from controller.report.document import Cell, Table

CAR_COLUMNS = {
    "car": "car",
    "bank": "bank",
    "capacity": "capacity",
    "starts": "starts",
    "floors_travelled": "floors",
    "people": "people",
    "mean_load": "mean load",
    "max_load": "max load",
    "energy_kwh": "kWh",
}
BANK_COLUMNS = {
    "interval": "interval",
    "round_trip": "round trip",
    "lobby_load": "lobby load",
    "capacity": "capacity in 5 min",
    "capacity_percent": "capacity (%)",
}


def run_tables(summary: Summary, site: Site, clock: Clock) -> list[Table]:
    times = [[name.replace("_", " "), *summary[name].values()] for name in TIMES]
    worst = [[name.replace("_", " "), mean] for name, mean in summary.worst_5_minutes.items()]
    waits = [[site.floors.name(f.floor), *f.wait.values()] for f in reversed(summary.floors)]
    by_floor = "First waits by floor" if site.has_legs else "Waits by floor"
    tables = [Table(f"Times ({clock.unit})", ["time", *summary.wait], times)]
    if not clock.scale.is_discrete:
        tables.append(Table("The worst 5 minutes (s)", ["time", "highest mean"], worst))
    tables += [
        _cars(summary, site),
        Table(f"{by_floor} ({clock.unit})", ["floor", *summary.wait], waits),
    ]
    if summary.classic:
        own: list[list[Cell]] = [[name, str(value)] for name, value in summary.classic.items()]
        tables.append(Table("The model's own figures", ["figure", "value"], own))
    return tables


def bank_table(summary: Summary, site: Site) -> Table | None:
    """A tick model has none."""
    if not summary.banks:
        return None
    rows = [_bank(site, bank, summary.banks[bank.name]) for bank in site.banks]
    return Table("Banks", list(rows[0]), [list(row.values()) for row in rows])


def _bank(site: Site, bank: Bank, figures: Record) -> dict[str, Cell]:
    return {
        "bank": bank.name,
        "floors": site.floors.listed(bank.floors),
        "cars": f"{len(bank.cars)}{' double' * (bank.decks > 1)}",
        "algorithm": bank.config.dispatch.algorithm,
        "mean wait": figures.wait.mean,
        "p95 wait": figures.wait.p95,
        "mean transit": figures.transit.mean,
        "mean time to destination": figures.time_to_destination.mean,
        **{head: figures[key] for key, head in BANK_COLUMNS.items()},
        "saturated": "yes" if figures.saturated else "no",
    }


def _cars(summary: Summary, site: Site) -> Table:
    telling = {
        "bank": len(site.banks) > 1,
        "capacity": len(set(map(_capacity, site.cars.values()))) > 1 or site.banks[0].decks > 1,
        "energy_kwh": summary.energy_kwh is not None,
    }
    columns = [key for key in CAR_COLUMNS if telling.get(key, True)]
    cars = [
        {**figures, "bank": car.bank, "capacity": _capacity(car)}
        for figures, car in zip(summary.cars, site.cars.values(), strict=True)
    ]
    rows = [[car[key] for key in columns] for car in cars]
    return Table("Cars", [CAR_COLUMNS[key] for key in columns], rows)


def _capacity(car: CarSpec) -> str:
    return f"{'2 x ' * (car.decks > 1)}{car.size.capacity}"
