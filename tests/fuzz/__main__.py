"""Fuzzes one kind of parser, guided by coverage: python -m tests.fuzz TARGET [--seconds 600]."""

import argparse
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["parcels", "imagery"]):
    from tests.fuzz.targets import TARGETS

LONGEST_INPUT, HANG_SECONDS = 2048, 20


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "parcelsight-fuzz"),
        help="keeps what was learned for the next run, and any input that crashed",
    )
    options = parser.parse_args()
    target, corpus = TARGETS[options.target], options.folder / options.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    words = corpus.with_suffix(".words")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.words)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    settings = {
        "dict": words,
        "artifact_prefix": f"{corpus}-",
        "max_total_time": options.seconds,
        "max_len": LONGEST_INPUT,
        "len_control": 0,
        "timeout": HANG_SECONDS,
        "print_final_stats": 1,
    }
    flags = [f"-{name}={value}" for name, value in settings.items()]
    atheris.Setup([sys.argv[0], str(corpus), *flags], target.run)
    atheris.Fuzz()


main()
