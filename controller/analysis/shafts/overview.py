"""A line for each bank, where the shafts are too many to draw."""

from collections.abc import Sequence

from controller.analysis.scene import Scene
from controller.analysis.shafts.grid import ARROWS
from controller.analysis.shafts.whereabouts import Positions
from controller.config.banks import SiteBank
from controller.config.site import Site


def overview(
    site: Site,
    banks: Sequence[SiteBank],
    scene: Scene,
    positions: Positions,
    height: int,
    width: int,
) -> list[str]:
    margin = max(len("bank"), *(len(bank.name) for bank in banks))
    lines = [f"{'bank':{margin}} waiting  each car's floor (and load)"]
    for bank in banks:
        floors = bank.floors
        waiting = sum(len(scene.halls[bank.name, floor].waiting) for floor in floors)
        label = f"{bank.name:{margin}} {waiting:7} "
        # Every cell of a bank is as wide as any, so that nothing jumps while the cars move.
        name_width = max(map(len, site.floors.names[floors[0] - 1 : floors[-1]]))
        cells = []
        for number in (each.number for each in bank.cars):
            car, floor = scene.cars[number], site.floors.name(int(positions[number][0]))
            flag, arrow = " " if car.mode == "normal" else "!", ARROWS[car.direction or car.lantern]
            loads = "+".join(f"{min(load, 99):2}" for load in car.loads)
            cells.append(f"{flag}{floor:>{name_width}}{arrow}({loads})")
        per_line = max(1, (width - len(label)) // len(cells[0]))
        for start in range(0, len(cells), per_line):
            lines.append(label + "".join(cells[start : start + per_line]))
            label = " " * len(label)
    if len(lines) > height:
        del lines[0]  # the cars matter more than their heading
    if len(lines) > height:
        lines[height - 1 :] = [f"and {len(lines) - height + 1} more lines; status shows all"]
    return lines
