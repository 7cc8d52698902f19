"""Runs clang-tidy on those of the named files that the build compiles.

A file that has passed is not checked again until it, anything it includes or the checks change.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "somd-tidy"
TOOL = subprocess.check_output(["clang-tidy", "--version"]) + (ROOT / ".clang-tidy").read_bytes()


def fingerprint(command: str) -> str:
    """The same in every checkout. Comments and macros count, since checks read them."""
    words = shlex.split(command)
    output = words.index("-o")
    del words[output : output + 2]
    source = subprocess.run([*words, "-E", "-P", "-C", "-dD"], cwd=BUILD, capture_output=True)
    content = TOOL + " ".join(words).encode() + source.stdout + source.stderr
    return hashlib.sha256(content.replace(bytes(ROOT), b"")).hexdigest()


def passes(entry: dict[str, str]) -> bool:
    mark = PASSED / fingerprint(entry["command"])
    if mark.exists():
        return True
    tidy = ["clang-tidy", "-p", str(BUILD), "--quiet", entry["file"]]
    checked = subprocess.run(tidy, capture_output=True, text=True)
    if checked.returncode != 0:
        print(checked.stdout + checked.stderr, flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    wanted = {ROOT / name for name in sys.argv[1:]}
    compiled = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {
        entry["file"]: entry for entry in compiled if Path(entry["file"]).resolve() in wanted
    }
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(passes, entries.values())).count(False)
    print(f"clang-tidy: {len(entries)} files, {failed} with findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
