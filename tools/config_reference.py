#!/usr/bin/env python3
"""Write the tables of docs/config.md from configs/schema.json, or with --check compare them."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "config.md"
MARK = "<!-- tools/config_reference.py writes the rest of this page from configs/schema.json. -->\n"
KINDS = {"integer": "whole number", "boolean": "true or false", "array": "list"}


def values(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    types: list[str] = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    text = " or ".join(KINDS.get(name, name) for name in types)
    if "minimum" in schema:
        text += f" from {schema['minimum']:,}"
    if "maximum" in schema:
        text += f" to {schema['maximum']:,}"
    return text


def rows(section: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, schema in section["properties"].items():
        if "properties" in schema:
            yield from rows(schema, f"{prefix}{key}.")
            continue
        meaning = schema["description"]
        if schema.get("default", "") not in ("", []):
            meaning += f" Default: `{json.dumps(schema['default'])}`."
        yield f"| `{prefix}{key}` | {values(schema)} | {meaning} |\n"


def tables() -> Iterator[str]:
    schema = json.loads((ROOT / "configs" / "schema.json").read_text(encoding="utf-8"))
    for name, section in schema["properties"].items():
        if "properties" in section:
            yield f"\n## `{name}`\n\n{section['description']}\n\n"
            yield "| Key | Values | Meaning |\n| --- | --- | --- |\n"
            yield from rows(section)


def main() -> None:
    present = PAGE.read_text(encoding="utf-8")
    wanted = present.partition(MARK)[0] + MARK + "".join(tables())
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(wanted, encoding="utf-8")
    elif present != wanted:
        sys.exit("docs/config.md is out of date: run tools/config_reference.py")


if __name__ == "__main__":
    main()
