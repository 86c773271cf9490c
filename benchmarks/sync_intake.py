"""How fast a new machine takes in a team's events: python benchmarks/sync_intake.py [--events N] [--keep FOLDER]

It times the real command from its start to its exit, and then asks for one memory by a rare word. The model is left
out, so that no vectors are made meanwhile and only keywords can find it. --keep reuses the made-up events.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from made_up_events import FILES, made_up_events

from agentbrain import Actor, Brain
from agentbrain.store.events import Event

PROGRAM = Path(sys.executable).parent / "agentbrain"
RARE_WORD = "zymurgy"


def new_project(project: Path) -> None:
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Begin"]):
        subprocess.run(["git", *command], cwd=project, check=True)


def team_events(project: Path, size: int) -> list[Event]:
    with tempfile.TemporaryDirectory() as home:
        events = made_up_events(project, Path(home), size)
    last = next(event for event in reversed(events) if event.type == "decision.logged")
    last.body["action"] += f" with {RARE_WORD}"
    return events


def write_files(project: Path, size: int) -> None:
    with tempfile.TemporaryDirectory() as home, Brain(project, home=home, actor=Actor("user")) as brain:
        brain.sync.git()
        with closing(brain.sync._carrier(brain.sync._get("git"))) as carrier:
            carrier.send(team_events(project, size))


def measure(project: Path, size: int, *arguments: str) -> None:
    with tempfile.TemporaryDirectory(dir=project.parent) as home:
        env = {"HOME": home, "PATH": os.defpath}
        started = time.perf_counter()
        command = [PROGRAM, "sync", *arguments, "--trust", "--json"]
        with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE) as process:
            result = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        assert result["received"] == size, result
        found = subprocess.run([PROGRAM, "recall", RARE_WORD], cwd=project, env=env, capture_output=True, text=True)
        assert f"with {RARE_WORD}" in found.stdout, found
        stored = sum(file.stat().st_size for file in Path(home).rglob("*") if file.is_file())
        print(
            f"{arguments[0]}: {size:,} events in {wall:.1f} s ({size / wall:,.0f} a second), {cpu:.1f} s of CPU "
            f"({size / cpu:,.0f} a second), peak memory {usage.ru_maxrss / 1024:.0f} MB, store {stored / 1e6:.0f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the events here, or reuse them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = (options.keep or Path(scratch)).resolve() / str(options.events) / "shop"
        if not project.exists():
            new_project(project)
            write_files(project, options.events)
        measure(project, options.events, "git")


if __name__ == "__main__":
    main()
