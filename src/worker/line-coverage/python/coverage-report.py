"""Has coverage.py combine the data in a folder, and report as JSON on the files under another."""

import os
import sys

from coverage import Coverage
from coverage.exceptions import NoDataError


def report(data_folder: str, own_folder: str, output: str) -> None:
    # It reads the project's settings from the current folder.
    coverage = Coverage(data_file=os.path.join(data_folder, "data"))
    coverage.set_option("run:relative_files", False)
    coverage.combine([data_folder])
    inside = os.path.normcase(os.path.join(own_folder, ""))
    files = [file for file in coverage.get_data().measured_files() if os.path.normcase(file).startswith(inside)]
    if not files:
        return
    omit = coverage.get_option("report:omit") or coverage.get_option("run:omit")
    try:
        coverage.json_report(files, outfile=output, omit=omit, ignore_errors=True)
    except NoDataError:
        pass


report(*sys.argv[1:])
