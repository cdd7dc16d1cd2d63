"""Runs `ptx-lsp check` and `ptxas` on files and reads their verdicts."""

import csv
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"
# Real files of other projects, which the repository cannot hold.
CORPUS = Path(os.environ.get("PTX_CORPUS") or TESTDATA.parent.parent / "shared" / "corpus").resolve()

# The product is scored on its own knowledge: it must not find a CUDA toolkit.
NO_TOOLKIT = {"PATH": "/nonexistent", "HOME": os.environ.get("HOME", "/")}


def read_tsv(path):
    with open(path, newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def run(binary, *arguments, env=NO_TOOLKIT):
    return subprocess.run([os.path.abspath(binary), *map(str, arguments)], capture_output=True, env=env)


def check(binary, *arguments, env=NO_TOOLKIT):
    """The product's diagnostics, by resolved file path."""
    done = run(binary, "check", "--format", "json", *arguments, env=env)
    if done.returncode not in (0, 1):
        raise SystemExit(f"check exited with {done.returncode}: {done.stderr.decode(errors='replace')[-150:]}")
    found = defaultdict(list)
    for diagnostic in json.loads(done.stdout):
        found[Path(diagnostic["file"]).resolve()].append(diagnostic)
    return found


def of_severity(diagnostics, *severities):
    return [d for d in diagnostics if d["severity"] in severities]


def architecture(path):
    """The file's own target without "sm_", or the nearest that ptxas still has."""
    target = re.search(r"^\s*\.target\s+sm_(\d+)([af]?)", Path(path).read_text(errors="replace"), re.M)
    return target[1].replace("101", "110") + target[2] if target and int(target[1]) >= 75 else "75"


def ptxas_check_command(path):
    """ptxas in its check-only mode."""
    return ["ptxas", "-arch", f"compute_{architecture(path)}", str(path), "-o", os.devnull]


def same_machine_code(*paths):
    """Whether ptxas compiles all the files, and to the same bytes."""
    binaries = set()
    with tempfile.TemporaryDirectory() as scratch:
        for path in paths:
            # A cubin records the command line, so that must not differ.
            Path(scratch, "in.ptx").write_bytes(Path(path).read_bytes())
            command = ["ptxas", "-c", "-arch", f"sm_{architecture(path)}", "in.ptx", "-o", "out.cubin"]
            if subprocess.run(command, cwd=scratch, capture_output=True).returncode:
                return False
            binaries.add(Path(scratch, "out.cubin").read_bytes())
    return len(binaries) == 1


def ptxas_error_lines(path):
    """None if ptxas accepts the file, else the lines that it names."""
    done = subprocess.run(ptxas_check_command(path), capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        return None
    return {int(n) for n in re.findall(r"line (\d+); (?:error|fatal)", done.stderr)}
