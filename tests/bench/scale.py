"""Ingest and queries on histories of distinct sessions, beside their peers, in one run."""

import argparse
import json
import shutil
import tempfile
from functools import partial
from pathlib import Path

from tests.bench import growth, histories, peers, waits
from tests.bench.cold_ingest import ColdIngest
from tests.bench.invention import invent
from tests.bench.processes import Home


def measure(fill, options):
    with tempfile.TemporaryDirectory() as root:
        fill(folder := Path(root).resolve() / "home")
        home = Home(folder)
        cold = ColdIngest(home, options.rounds)
        listed = home.ax("sessions", "list", "--subagents", "--limit", "0", "--json")
        sessions = json.loads(listed.out)["sessions"]
        calls = sum(session["tool_calls"] for session in sessions)
        repository = waits.busiest_repository(sessions)
        figures = {"History": f"{len(sessions):,} sessions, {calls:,} calls"}
        figures |= cold.figures(options.agentsview)
        if options.ccusage:
            figures |= peers.token_figures(home, sessions, options.ccusage)
        figures |= waits.command_figures(home, repository)
        figures["First proposal in the app, all unread"] = waits.first_proposal(home, repository)
        return cold, figures


def print_table(columns):
    print("| Measure |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for name in dict.fromkeys(name for figures in columns.values() for name in figures):
        print(f"| {name} |", " | ".join(each.get(name, "") for each in columns.values()), "|")
    print(flush=True)


def read_options():
    parser = argparse.ArgumentParser("python -m tests.bench.scale", description=__doc__)
    add = parser.add_argument
    add("--source", nargs="+", metavar="FOLDER", help="Real transcripts, read as one history.")
    add("--megabytes", type=int, nargs="+", default=[], help="An invented history of each size.")
    add("--seed", type=int, default=0, help="For the invented histories.")
    add("--rounds", type=int, default=3, help="How many cold ingests each median is of.")
    add("--growth", type=int, metavar="FAILURES", help="Compare this many with ten times as many.")
    for peer in ("agentsview", "ccusage"):
        add(f"--{peer}", default=shutil.which(peer), help="Left out if it is not found.")
    options = parser.parse_args()
    if not (options.source or options.megabytes or options.growth):
        parser.error("Give --source, --megabytes or --growth.")
    return options


def main():
    options, columns, smaller = read_options(), {}, None
    if options.source:
        cold, figures = measure(partial(histories.gather, sources=options.source), options)
        columns[f"Real, {cold.size / 1e6:,.0f} MB"] = figures
    for megabytes in sorted(options.megabytes):
        cold, figures = measure(partial(invent, megabytes=megabytes, seed=options.seed), options)
        if smaller:
            figures["Growth from the size before"] = (
                f"{cold.cpu / smaller.cpu:.1f}x the CPU for {cold.size / smaller.size:.1f}x the data"
            )
        columns[f"Invented, {cold.size / 1e6:,.0f} MB"], smaller = figures, cold
    if columns:
        print_table(columns)
    if options.growth:
        print_table({"Result": dict(growth.figures(options.growth))})


if __name__ == "__main__":
    main()
