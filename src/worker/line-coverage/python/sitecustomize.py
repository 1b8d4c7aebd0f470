"""Every Python process of a measured replay runs this first. It starts coverage.py."""

import os
import sys


def start_coverage(folder: str) -> None:
    # A replay has a HOME of its own, which hides what "pip install --user" has installed.
    import site

    home = os.environ.get("RETAKE_COVERAGE_HOME", "")
    users = site.getusersitepackages().replace(os.path.expanduser("~"), home, 1)
    sys.path.append(users)
    try:
        from coverage import process_startup

        process_startup()
        outcome = "measured"
    except ImportError:
        outcome = "missing"
    finally:
        sys.path.remove(users)
    with open(os.path.join(folder, "%d.%s" % (os.getpid(), outcome)), "wb") as file:
        file.write(os.fsencode(sys.executable))


def run_hidden_module() -> None:
    """This file stands before any other of its name, which Python would have run."""
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        sys.modules[__name__] = own
        if error.name != __name__:
            raise


try:
    run_hidden_module()
finally:
    if "COVERAGE_FILE" in os.environ:
        start_coverage(os.path.dirname(os.environ["COVERAGE_FILE"]))
