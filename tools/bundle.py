#!/usr/bin/env python3
"""bundle.py WHEEL TOOLCHAIN FOLDER: put the libraries that a wheel needs, and their licences, in it.

auditwheel would leave libstdc++ to the system, and that of a Linux with glibc 2.28 is too old.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

GLIBC = (2, 28)
# A process must have one unwinder, so ours use the system's libgcc, which with that glibc is this
# one. The copy serves only a library that wants a newer one's arithmetic.
LIBGCC, GCC = "libgcc_s.so.1", (7, 0)
# Their code is compiled into ours.
BUILT_IN = {"eigen", "nlohmann_json", "fast_float", "cli11", "nanobind", "libarchive"}


def run(*command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, env=os.environ | environment)


def newest_needed(binary: Path, library: str) -> tuple[int, int]:
    needs = run("readelf", "--version-info", binary).partition("Version needs")[2]
    versions = re.findall(rf"{library}_(\d+)\.(\d+)", needs)
    return max(((int(major), int(minor)) for major, minor in versions), default=(0, 0))


def weaken_unique_symbols(binary: Path) -> None:
    """The loader merges GNU's unique symbols across a whole process, even between two libstdc++.

    The two would then number their locales' facets from separate counters in one table, and crash.
    """
    unique, weak, entry, info = 10, 2, 24, 4
    sections = run("readelf", "--sections", "--wide", binary)
    ((start, size),) = re.findall(r"\.dynsym +DYNSYM +\w+ (\w+) (\w+)", sections)
    data = bytearray(binary.read_bytes())
    for at in range(int(start, 16) + info, int(start, 16) + int(size, 16), entry):
        if data[at] >> 4 == unique:
            data[at] = weak << 4 | data[at] & 15
    binary.write_bytes(data)


def bundle_for_linux(tree: Path, toolchain: Path) -> list[Path]:
    """Returns the libraries that it copied."""
    ours = [
        path
        for path in (tree / "wordloom").iterdir()
        if path.is_file() and path.read_bytes().startswith(b"\x7fELF")
    ]
    listing = run("ldd", *ours, LD_LIBRARY_PATH=str(toolchain / "lib"))
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(", listing)}
    theirs = {
        name: path.resolve() for name, path in found.items() if path.is_relative_to(toolchain)
    }
    # Under a name of its own, a library is never mistaken for one that the process has already.
    names = {
        name: name.replace(".so", f"-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.so", 1)
        for name, path in theirs.items()
    }
    (tree / "wordloom.libs").mkdir()
    copies = [Path(shutil.copy(theirs[old], tree / "wordloom.libs" / names[old])) for old in names]
    for copy in copies:
        run("strip", "--strip-unneeded", copy)
        run("patchelf", "--set-soname", copy.name, copy)
    for binary in ours + copies:
        keeps = LIBGCC if newest_needed(binary, "GCC") <= GCC else None
        renames = [("--replace-needed", old, new) for old, new in names.items() if old != keeps]
        run("patchelf", *(word for rename in renames for word in rename), binary)
        # An RPATH, unlike a RUNPATH, goes before a cluster's LD_LIBRARY_PATH.
        run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN:$ORIGIN/../wordloom.libs", binary)
        weaken_unique_symbols(binary)
        if newest_needed(binary, "GLIBC") > GLIBC:
            sys.exit(f"{binary.name} needs a newer glibc than {GLIBC[0]}.{GLIBC[1]}")
    return list(theirs.values())


def bundle_for_macos(tree: Path, toolchain: Path) -> list[Path]:
    run("delocate-path", tree / "wordloom")
    return [toolchain / "lib" / copy.name for copy in (tree / "wordloom/.dylibs").iterdir()]


def packages_of(prefix: Path) -> list[Any]:
    return [json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json"))]


def add_licences(folder: Path, toolchain: Path, libraries: list[Path]) -> None:
    """A folder for each package whose code is in the wheel, and a list of them all."""
    unclaimed = {library.relative_to(toolchain).as_posix() for library in libraries}
    lines = ["Wordloom's wheel holds code of these packages, as conda-forge built them.", ""]
    packages = packages_of(toolchain)
    packages += [one for one in packages_of(Path(sys.prefix)) if one["name"] == "nanobind"]
    sources = {package["name"]: Path(package["link"]["source"]) for package in packages}
    for package in packages:
        if package["name"] not in BUILT_IN and unclaimed.isdisjoint(package["files"]):
            continue
        unclaimed -= set(package["files"])
        source = sources[package["name"]]
        texts = [*source.glob("info/licenses/**/*"), *source.glob("share/licenses/**/*")]
        if not texts:
            sys.exit(f"{source} has no licence text")
        for text in filter(Path.is_file, texts):
            target = folder / package["name"] / text.relative_to(source).as_posix().split("/", 2)[2]
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(text, target)
        # GCC's libraries come with the exception to their licence, but not with the licence.
        if package["license"].startswith("GPL-3.0"):
            shutil.copy(sources["binutils"] / "info/licenses/COPYING3", folder / package["name"])
        lines.append("{name} {version} ({build}): {license}".format(**package))
    if unclaimed:
        sys.exit(f"no package owns {', '.join(unclaimed)}")
    lines += ["", "Each one's source is named in its recipe, at https://github.com/conda-forge."]
    lines += ["The report also has modules of d3, whose licences are in apps/report/d3."]
    (folder / "BUNDLED.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    bare, toolchain, destination = (Path(argument).resolve() for argument in sys.argv[1:])
    wheel = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(*wheel, "unpack", bare, "--dest", scratch)
        (tree,) = scratch.iterdir()
        is_linux = sys.platform == "linux"
        libraries = (bundle_for_linux if is_linux else bundle_for_macos)(tree, toolchain)
        add_licences(next(tree.glob("*.dist-info")) / "licenses", toolchain, libraries)
        run(*wheel, "pack", tree, "--dest-dir", scratch)
        if is_linux:
            tag = f"manylinux_{GLIBC[0]}_{GLIBC[1]}_{platform.machine()}"
            run(*wheel, "tags", "--remove", "--platform-tag", tag, *scratch.glob("*.whl"))
        (packed,) = scratch.glob("*.whl")
        destination.mkdir(exist_ok=True)
        print(shutil.move(packed, destination / packed.name))


if __name__ == "__main__":
    main()
