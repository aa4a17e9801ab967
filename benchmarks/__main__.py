"""`python -m benchmarks [NAME...] [--write]`: run benchmarks, and print them as Markdown."""

from __future__ import annotations

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Result, duration
from scripts.generate_docs import table

NAMES = [
    "accuracy",
    "defaults",
    "sparse",
    "fit",
    "queued",
    "many_jobs",
    "startup",
    "files",
    "prediction",
    "proofs",
    "synthesis",
    "serving",
    "features",
    "growth",
    "chaos",
]
PAGES = list(Path(__file__).parents[1].glob("docs/*benchmarks.md"))


def row(result: Result) -> list[str]:
    ratio = f"{result.ratio:,.{2 if result.ratio < 1 else 1 if result.ratio < 100 else 0}f}x"
    target = ""
    if result.target:
        target = f"{result.target:g}x" + ("" if result.ratio >= result.target else ", **missed**")
    times = duration(result.peer_seconds), duration(result.our_seconds)
    return [result.work, result.peer, *times, ratio, target]


def section(name: str) -> str:
    module = import_module(f"benchmarks.{name}")
    parts = [inspect.getdoc(module) or ""]
    if measure := getattr(module, "measure", None):
        header = ["work", "peer", "peer's time", "ours", "ratio", "target"]
        parts.append(table(header, map(row, measure())))
    if reports := getattr(module, "reports", None):
        parts += (table(header, rows) for header, rows in reports())
    if facts := getattr(module, "facts", None):
        parts.append(table(getattr(module, "FACTS_HEADER", ["figure", "measured"]), facts()))
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--write", action="store_true", help="also update the manual")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"unknown benchmark {unknown.pop()!r}")
    for name in arguments.names or NAMES:
        text = section(name)
        print(f"## {name}\n\n{text}\n", flush=True)
        if arguments.write:
            block = rf"(<!-- measured: {name} -->\n).*?(<!-- end -->)"
            page = next(each for each in PAGES if f"measured: {name} " in each.read_text())
            before, opening, closing, after = re.split(block, page.read_text(), flags=re.DOTALL)
            page.write_text(f"{before}{opening}{text}\n{closing}{after}")


if __name__ == "__main__":
    main()
