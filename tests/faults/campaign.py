"""Spreads the trials over the steps and over each step's time, and runs them."""

import random
import shutil
import sys
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import cycle, islice

from django.conf import settings

from imagery.services import chips
from tests.faults import trials
from tests.faults.processes import Process, load_ahead
from tests.faults.state import observe
from tests.faults.steps import steps, write_inputs
from tests.faults.trials import Bench, MissedError, cluster, copy_disk, disk, empty_disk

OUTPUTS = disk / "outputs"


def run_campaign(folder, options, may_fill_disk):
    load_ahead()
    # So that a small town's chips take several transactions, as a county's do.
    chips.CHIPS_PER_COMMIT = 16
    Process(partial(write_inputs, folder / "inputs")).result()
    all_steps = steps(folder / "inputs", OUTPUTS)
    plan = _plan(options.only or [step.name for step in all_steps], options, may_fill_disk)
    outcomes, kills, faults = defaultdict(Counter), Counter(), []
    try:
        for step in all_steps:
            if not any(plan.values()):
                break
            _prepare(step)
            if not (planned := plan.pop(step.name, None)):
                Process(step.work).result()
                continue
            bench = _rehearse(step, folder)
            for trial, share, number in planned:
                title = f"{trial.__name__} in {step.name} at {share:.0%}"
                try:
                    outcome = _run_trial(bench, trial, share, number)
                except AssertionError as error:
                    outcome = "FAULT"
                    faults.append(f"{title}: {error}")
                print(faults[-1] if outcome == "FAULT" else f"{title}: {outcome}", file=sys.stderr)
                outcomes[trial.__name__][outcome] += 1
                kills[step.name] += trial == trials.kill_command
            empty_disk()
            copy_disk(folder / "after", disk)
    finally:
        empty_disk()
    return {"trials": outcomes, "kills": +kills, "faults": faults}


def _plan(names, options, may_fill_disk):
    """By step, its trials. Those of one kind fall at random in equal parts of the step's time."""
    rng, plan = random.Random(options.seed), defaultdict(list)
    pairs = [trials.write_twice, trials.write_beside_estimate, trials.write_beside_backup]
    order = cycle(rng.sample(names, len(names)))
    for kinds, count in [
        ([trials.kill_command], options.kills),
        ([trials.kill_database], options.others),
        ([trials.fill_disk], options.others * may_fill_disk),
        (pairs, options.others),
    ]:
        number = 0
        for name, times in Counter(islice(order, count)).items():
            for part in range(times):
                plan[name].append(
                    (kinds[number % len(kinds)], (part + rng.random()) / times, number)
                )
                number += 1
    return plan


def _prepare(step):
    if step.in_empty_home:
        empty_disk()
        settings.HOME.mkdir()
        OUTPUTS.mkdir()
    for work in step.prepare:
        Process(work).result()


def _rehearse(step, folder):
    """Runs the step undisturbed, and keeps the disk as it stood before and after."""
    _keep_disk(folder / "before")
    bench = Bench(step, folder / "before", {}, {}, 0, 0)
    bench.before = Process(partial(observe, step.output)).result()
    bench.reset()
    started, used = time.monotonic(), shutil.disk_usage(disk).used
    Process(step.work).result()
    bench.seconds = time.monotonic() - started
    bench.bytes_written = max(shutil.disk_usage(disk).used - used, 0)
    bench.after = bench.state()
    assert bench.after != bench.before, f"{step.name} changes nothing"
    _keep_disk(folder / "after")
    return bench


def _keep_disk(snapshot):
    cluster.stop()
    shutil.rmtree(snapshot, ignore_errors=True)
    copy_disk(disk, snapshot)


def _run_trial(bench, trial, share, number):
    """A kill that comes too late does not count, and is tried again earlier."""
    while True:
        bench.reset()
        try:
            return trial(bench, share, number)
        except MissedError:
            share *= 0.8
