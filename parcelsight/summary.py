"""A command's summary: one dictionary, shown as JSON, in a terminal or in a report."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

Summary = dict[str, Any]
_SPELLINGS = {word: word.upper() for word in ("cod", "prd", "prb", "vei", "mse", "url")} | {
    "r2": "R²"
}


@dataclass
class Section:
    title: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    tables: list[tuple[str, list[str], list[list[str]]]] = field(default_factory=list)


def sections(summary: Summary, title: str = "") -> list[Section]:
    """Lays a summary out for people. Nested dictionaries become sections, lists of them tables."""
    own, nested = Section(title), []
    for key, value in summary.items():
        if value is None or (isinstance(value, list | dict) and not value):
            continue
        label = _label(key)
        if isinstance(value, dict):
            nested += sections(value, f"{title} / {label}" if title else label)
        elif isinstance(value, list) and isinstance(value[0], dict):
            rows = [[readable(cell, name) for name, cell in row.items()] for row in value]
            own.tables.append((label, [_label(name) for name in value[0]], rows))
        elif isinstance(value, list) and isinstance(value[0], str):
            own.facts.append((label, "\n".join(readable(item, key) for item in value)))
        else:
            own.facts.append((label, readable(value, key)))
    return [own, *nested] if own.facts or own.tables else nested


def print_summary(summary: Summary, file: Any) -> None:
    from rich import box
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table

    console = Console(file=file, markup=False, highlight=False, emoji=False)
    for section in sections(summary):
        indent = "  " if section.title else ""
        if section.title:
            console.print(f"\n{section.title}", style="bold")
        width = max((len(label) for label, _ in section.facts), default=0)
        for label, text in section.facts:
            # Unwrapped, so that paths and options can be copied.
            for number, line in enumerate(text.split("\n")):
                console.print(f"{indent}{'' if number else label:{width}}  {line}", soft_wrap=True)
        for label, header, rows in section.tables:
            table = Table(*(Column(name, overflow="fold") for name in header), box=box.SIMPLE_HEAD)
            table.show_edge = table.pad_edge = False
            for row in rows:
                table.add_row(*row)
            console.print(f"\n{indent}{label}", style="bold")
            console.print(Padding(table, (0, 0, 0, len(indent)), expand=False))


def _label(key: str) -> str:
    words = " ".join(_SPELLINGS.get(word, word) for word in key.split("_"))
    return words[:1].upper() + words[1:]


def readable(value: Any, key: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and not re.search("year|yr|zip|seed|id$", key):
        if key == "p_value" and value < 1e-4:
            return "< 0.0001"
        return f"{value:,.0f}" if abs(value) >= 1000 else format(Decimal(f"{value:.4g}"), "f")
    if isinstance(value, list):
        return " to ".join(readable(item, key) for item in value)
    # Control characters in users' text must not steer the terminal.
    return "" if value is None else "".join(c if c.isprintable() else " " for c in str(value))
