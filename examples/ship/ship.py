"""Deploys the newest release. Its server is built in, it prints the date, and it runs kubectl."""

import datetime
import json
import os
import subprocess
import sys
import urllib.request

API = "https://api.ship.test"
NAMESPACES = {"staging": "staging", "live": "production"}


def newest_release():
    headers = {"Authorization": f"Bearer {os.environ['SHIP_TOKEN']}"}
    with urllib.request.urlopen(urllib.request.Request(f"{API}/releases/newest", headers=headers)) as response:
        return json.load(response)


def status():
    release = newest_release()
    age = datetime.date.today() - datetime.date.fromisoformat(release["built"])
    print(f"Release {release['version']} is {age.days} days old.")


def deploy(target):
    release = newest_release()
    command = ["kubectl", "set", "image", "deployment/web", f"web={release['image']}"]
    if subprocess.run([*command, "--namespace", NAMESPACES[target]]).returncode != 0:
        sys.exit(f"Could not deploy to {target}.")
    print(f"Deployed {release['version']} to {target} on {datetime.date.today()}.")


if __name__ == "__main__":
    if sys.argv[1:] == ["status"]:
        status()
    elif len(sys.argv) == 3 and sys.argv[1] == "deploy" and sys.argv[2] in NAMESPACES:
        deploy(sys.argv[2])
    else:
        sys.exit("usage: ship status | ship deploy staging | ship deploy live")
