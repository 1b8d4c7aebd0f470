"""Has coverage.py combine the data in a folder, and writes the lines of the files under another as JSON."""

import json
import os
import sys
from fnmatch import fnmatch

from coverage import Coverage
from coverage.exceptions import NoSource, NotPython


def report(data_folder: str, own_folder: str, output: str) -> None:
    # It reads the project's settings from the current folder.
    coverage = Coverage(data_file=os.path.join(data_folder, "data"))
    coverage.set_option("run:relative_files", False)
    coverage.combine([data_folder])
    inside = os.path.normcase(os.path.join(own_folder, ""))
    patterns = [each for part in ("run", "report") for each in coverage.get_option(part + ":omit") or []]
    omitted = patterns + [os.path.abspath(each) for each in patterns]

    files = []
    for file in coverage.get_data().measured_files():
        if not os.path.normcase(file).startswith(inside) or any(fnmatch(file, each) for each in omitted):
            continue
        # Its JSON and LCOV reports count docstrings among the lines that ran, in some versions.
        try:
            _, statements, _, missed, _ = coverage.analysis2(file)
        except (NoSource, NotPython):
            continue
        files.append({"file": file, "reached": sorted(set(statements) - set(missed)), "missed": missed})
    with open(output, "w", encoding="utf-8") as stream:
        json.dump(files, stream)


report(*sys.argv[1:])
