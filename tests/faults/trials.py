"""The ways to disturb a step, and what must hold after each."""

import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings

from parcelsight.database.cluster import Cluster
from tests.faults.processes import Process, kill_server
from tests.faults.state import AUDIT, observe
from tests.faults.steps import Step

cluster, disk = Cluster(settings.HOME), settings.HOME.parent


class MissedError(Exception):
    """The command had ended before the moment came."""


def empty_disk():
    if settings.HOME.exists():
        cluster.stop()
    for path in disk.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def copy_disk(source, target):
    subprocess.run(["cp", "-a", f"{source}/.", target], check=True)


@dataclass
class Bench:
    """A step, the disk as it stood before, and what an undisturbed run did."""

    step: Step
    snapshot: Path
    before: dict
    after: dict
    seconds: float
    bytes_written: int

    def reset(self):
        empty_disk()
        copy_disk(self.snapshot, disk)
        if not self.step.in_empty_home:
            cluster.start()

    def state(self):
        return Process(partial(observe, self.step.output)).result()

    def check_between(self, state):
        """Nothing is half done, and the published run is the old one or the new."""
        if not self.step.resumes:
            changes = _differences(state, self.before), _differences(state, self.after)
            assert not all(changes), f"half done: {min(changes, key=len)}"
            return
        for name in state.keys() - {AUDIT}:
            assert self.before[name] <= state[name], f"{name} lost rows"
            assert state[name] <= self.after[name], f"{name} has rows that no whole run stores"

    def check_done(self, state):
        # A resumed step's entries count what each attempt did.
        wrong = _differences(state, self.after) - ({AUDIT} if self.step.resumes else set())
        assert not wrong, f"not the result of an undisturbed run: {sorted(wrong)}"

    def check_recovery(self, process):
        state = self.state()
        (self.check_between if process.status else self.check_done)(state)
        Process(self.step.work).result()
        self.check_done(self.state())


def _differences(state, other):
    return {name for name in state if state[name] != other[name]}


def _check_message(process):
    lines = process.errors.splitlines()
    is_clear = process.status == 1 and len(lines) == 1 and lines[0].startswith("Error: ")
    assert process.status == 0 or is_clear, f"exit status {process.status}: {process.errors}"


def kill_command(bench, share, number):
    """Every other time its children, such as initdb, live on."""
    process = Process(bench.step.work)
    process.outlasts(share * bench.seconds)
    (os.killpg if number % 2 and os.getpgid(process.pid) == process.pid else os.kill)(
        process.pid, signal.SIGKILL
    )
    if process.wait().status != -signal.SIGKILL:
        assert process.status == 0, process.errors
        raise MissedError
    bench.check_recovery(process)
    return "killed"


def kill_database(bench, share, number):
    """Every other time the server's children outlive it."""
    process, was_killed = Process(bench.step.work), False
    process.outlasts(share * bench.seconds)
    while not was_killed and process.outlasts(0.001):
        was_killed = kill_server(cluster.data, with_children=number % 2 == 0)
    _check_message(process.wait())
    if not was_killed:
        raise MissedError
    bench.check_recovery(process)
    return "failed with a message" if process.status else "finished"


def fill_disk(bench, share, number):
    ballast = disk / "ballast"
    with ballast.open("wb") as file:
        room = int(share * bench.bytes_written)
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - room)
    process = Process(bench.step.work).wait()
    ballast.unlink()
    _check_message(process)
    bench.check_recovery(process)
    return "failed with a message" if process.status else "finished"


def write_twice(bench, share, number):
    _side_by_side(bench, share, bench.step.work)
    bench.check_done(bench.state())
    return "finished"


def write_beside_estimate(bench, share, number):
    """The estimate adds a run of its own, and must spoil nothing else."""
    if bench.step.in_empty_home or bench.step.name.startswith(("restore", "backup")):
        return write_twice(bench, share, number)
    _side_by_side(bench, share, ["estimate"])
    state = bench.state()
    for name in state.keys() - {AUDIT}:
        assert bench.after[name] <= state[name], f"{name} lacks rows of an undisturbed run"
    return "finished"


def write_beside_backup(bench, share, number):
    """The backup must hold the installation as it stood at one moment."""
    file = bench.snapshot.with_name("meanwhile.backup")
    _side_by_side(bench, share, ["backup", file, "--overwrite"])
    bench.check_done(bench.state())
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    Process(["restore", file, "--overwrite"]).result()
    bench.check_between(bench.state())
    return "finished"


def _side_by_side(bench, share, other):
    first = Process(bench.step.work)
    time.sleep(share * bench.seconds * 0.8)
    second = Process(other)
    for process in [first.wait(), second.wait()]:
        assert process.status == 0, f"exit status {process.status}: {process.errors}"
