#!/usr/bin/env python3
"""Check that includes point down the layout in docs/architecture.md, and that no names clash."""

from __future__ import annotations

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRIVATE_PART = r"^namespace (\S+) \{$.*?^namespace \{$(.*?)^\}  // namespace$"


def tiers() -> list[str]:
    """The folders of the page's table, from the top down."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    return re.findall(r"^\| `((?:apps|models|nn)/\w+)/` \|", page, re.MULTILINE)


def clashes(folder: Path) -> int:
    """A folder is compiled as one unit, where a file could call its neighbour's private function."""
    owners: dict[tuple[str, str], Path] = {}
    faults = 0
    for path in sorted(folder.glob("*.cpp")):
        text = path.read_text(encoding="utf-8")
        for outer, body in re.findall(PRIVATE_PART, text, re.MULTILINE | re.DOTALL):
            for name in re.findall(r"^(?!using)\w[^=(\n]*?(\w+)(?:\(| =)", body, re.MULTILINE):
                if owners.setdefault((outer, name), path) != path and "HWY" not in outer:
                    print(f"{path} and {owners[outer, name].name} both define {name}")
                    faults += 1
    return faults


def main() -> int:
    order = tiers()
    # A library's loose headers are its public face, and belong to the folder that defines them.
    loose = {"models/models": "models/run", "models/training": "models/train"}
    loose |= {"models/model_type": "models/types"}
    loose |= {"nn/nn": "nn/train", "nn/ops": "nn/ops", "nn/eigen": "nn/core"}

    def tier(name: str) -> int:
        folder = "/".join(name.split("/")[:2]).removesuffix(".hpp")
        return order.index(loose.get(folder, folder))

    units = {path.parent for folder in order for path in (ROOT / folder).rglob("*.cpp")}
    faults = sum(clashes(unit) for unit in units if "examples" not in unit.parts)
    for library in ("apps", "models", "nn"):
        for path in sorted((ROOT / library).rglob("*.?pp")):
            name = path.relative_to(ROOT).as_posix()
            text = path.read_text(encoding="utf-8")
            for included in re.findall(r'^#include "(.+/.+)"', text, re.MULTILINE):
                if tier(included) < tier(name):
                    print(f"{name} includes {included}, which is above it")
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
