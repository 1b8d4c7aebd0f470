"""The service. Only a recording needs it."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

DAYS = [{"day": "Mon", "celsius": 4, "sky": "rain"}, {"day": "Tue", "celsius": -1, "sky": "snow"}]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        known = self.path == "/forecast?town=Bergen"
        body = json.dumps({"days": DAYS} if known else {"error": "no such town"}).encode()
        self.send_response_only(200 if known else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", 28211), Handler).serve_forever()
