"""What sets several designs apart, found in the tables that describe each to a client."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from controller.config.loading import config_table
from controller.config.schema import Config
from controller.report.document import DEFAULT, DEFAULT_NOTE, Cell, Table, bare
from controller.report.inputs import inputs
from controller.run.inputs import Inputs


def differences(designs: Mapping[str, Inputs]) -> tuple[Table, list[Table]]:
    """Returns what differs; and the first's inputs, with the others' that this table points to."""
    described = {name: inputs(each.config, each.arrivals) for name, each in designs.items()}
    first, *_ = described.values()
    titles = dict.fromkeys(table.title for tables in described.values() for table in tables)
    rows: list[list[Cell]] = []
    grouped: list[list[Cell]] = []  # these go last, or their headings would claim the others
    further = []
    for title in titles:
        blank = Table.of_notes(title)
        tables = [next((t for t in own if t.title == title), blank) for own in described.values()]
        label = title[0].lower() + title[1:]
        if any(table.heads[0] in ("bank", "population") for table in tables):
            grouped += _unlike_cells(tables)
        elif any(unlike := [_plain(table) != _plain(tables[0]) for table in tables]):
            cells = [
                "see Inputs",
                *("differs; see Inputs" if x else "the same" for x in unlike[1:]),
            ]
            rows.append([label])
            for name, table, cell, differs in zip(designs, tables, cells, unlike, strict=True):
                rows[-1].append(None if table is blank else cell)
                if differs and table is not blank:
                    further.append(evolve(table, title=f"{title}: {name}"))
        notes = [[note.replace(DEFAULT, "") for note in table.notes] for table in tables]
        own = [" ".join(x for x in each if any(x not in o for o in notes)) for each in notes]
        if any(own):
            rows.append([f"{label}, in words", *(text or None for text in own)])
    rows += grouped
    note = f"{DEFAULT_NOTE} " if any(row[1:] != list(map(bare, row[1:])) for row in rows) else ""
    note += "The appendix names every setting that differs."
    heads = ["", *designs] if rows else ["", "Nothing that is listed under Inputs."]
    return Table("What differs", heads, rows, [note], digits=None), [*first, *further]


def _plain(table: Table) -> list[list[object]]:
    """Leaves out the marks: a default is no difference from the same value given."""
    return [list(map(bare, row)) for row in (table.heads, *table.rows)]


def _unlike_cells(tables: list[Table]) -> Iterator[list[Cell]]:
    """Compares tables that have a column for each bank, or for each population."""
    banks = list(dict.fromkeys(bank for table in tables for bank in table.heads[1:]))
    values = [
        {(bank, row[0]): x for row in t.rows for bank, x in zip(t.heads[1:], row[1:], strict=True)}
        for t in tables
    ]
    present = [(own, bank) for own, t in zip(values, tables, strict=True) for bank in t.heads[1:]]
    labels = [  # what is alike in all banks is no news of one that only some designs have
        label
        for label in dict.fromkeys(row[0] for table in tables for row in table.rows)
        if label == "cars" or len({bare(own.get((bank, label))) for own, bank in present}) > 1
    ]
    for bank in banks:
        rows = [[label, *(own.get((bank, label)) for own in values)] for label in labels]
        if rows := [row for row in rows if len(set(map(bare, row[1:]))) > 1]:
            yield [tables[0].title + (f": {bank}" if banks[1:] else "")]
            yield from rows


def unlike_keys(config: Config, baseline: Config) -> list[str]:
    """Returns every key in which two designs differ, for an engineer."""

    def keys(own: Any, other: Any, at: str) -> Iterator[str]:
        if isinstance(own, Mapping) and isinstance(other, Mapping):
            for key in {**other, **own}:
                yield from keys(own.get(key), other.get(key), f"{at}.{key}")
        elif own != other:
            yield at.removeprefix(".")

    alike = evolve(config, project=baseline.project, seed=baseline.seed)
    return list(keys(config_table(alike), config_table(baseline), ""))
