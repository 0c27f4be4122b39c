"""One car's controller, as a process that we start and end."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
from attrs import define

from controller.errors import quoted
from controller.lab.protocol import FOLDER_VARIABLE
from controller.studies.processes import kill_descendants, kill_group

TAIL_BYTES = 2000
_MARK = "HOISTWAY_STARTED_AS"  # children inherit it, even those that leave the process group


@define
class Process:
    command: str  # for the shell, with its blanks filled in
    log: Path
    folder: Path  # for its own files; it lasts through a restart
    _running: "subprocess.Popen[bytes] | None" = None

    @classmethod
    def of(cls, template: str, car: int, port: int, log: Path, folder: Path) -> "Process":
        for name, value in {"port": port, "id": car, "index": car - 1}.items():
            template = template.replace(f"{{{name}}}", str(value))
        log.write_bytes(b"")
        return cls(template, log, folder)

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._running = subprocess.Popen(
                self.command,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {FOLDER_VARIABLE: str(self.folder), _MARK: self._mark},
                start_new_session=True,  # so that its children can be found when it has gone
            )

    @property
    def is_wanted(self) -> bool:
        """It has been started, and not ended by us."""
        return self._running is not None

    def exit_text(self, even_if_well: bool) -> str | None:
        """If it has ended by itself."""
        if self._running is None or (status := self._running.poll()) is None:
            return None
        if status == 0 and not even_if_well:
            return None
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - TAIL_BYTES))
            lines = log.read().decode(errors="replace").strip().splitlines()
        return f"the controller {how}" + (f"; its last words: {quoted(lines[-1])}" if lines else "")

    def end(self) -> None:
        if running := self._running:
            self._running = None
            if running.poll() is None:
                kill_descendants(running.pid)
            kill_group(running.pid)
            running.kill()
            running.wait()
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if process.environ().get(_MARK) == self._mark:
                        process.kill()

    @property
    def _mark(self) -> str:
        return f"{self.folder.name}/{self.log.name}"  # the folder's name is unique
