"""Print the diagram in faults.md from the table of modes. A test checks that they agree."""

from controller.signals.modes import MODES, RESTRICTIONS


def diagram():
    lines = ["flowchart TD"]
    for index, mode in enumerate(MODES):
        effects = [name for name in (*RESTRICTIONS, "recalls", "waits_open") if getattr(mode, name)]
        label = f"<b>{mode.name}</b><br>{', '.join(effects).replace('_', ' ') or 'serves'}"
        lines.append(f'    if{index}(["{mode.when}"]) -- yes --> mode{index}["{label}"]')
        if mode is not MODES[-1]:
            lines.append(f"    if{index} -- no --> if{index + 1}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(diagram(), end="")
