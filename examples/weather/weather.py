"""Prints the forecast for a town, and tries again when the service is busy."""

import json
import os
import sys
import time
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen


def forecast(town):
    request = Request(
        os.environ["WEATHER_URL"] + "/forecast?" + urlencode({"town": town}),
        headers={"Authorization": "Bearer " + os.environ["WEATHER_TOKEN"]},
    )
    while True:
        try:
            with urlopen(request) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code != 429:
                sys.exit("weather: " + json.load(error)["error"])
            print("The service is busy. Trying again.", file=sys.stderr)
            time.sleep(float(error.headers["Retry-After"]))


for day in forecast(sys.argv[1])["days"]:
    print(f"{day['day']}  {day['celsius']:>3} °C  {day['sky']}")
