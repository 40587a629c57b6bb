"""A scheduler extender that overhears the feasible nodes and the victims, and keeps all but one pod from moving."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from tests.support.builders import Object


@dataclass
class Attempt:
    """What the scheduler found in its first attempt at one pod."""

    uid: str
    may_nominate: bool
    feasible: list[str] = field(default_factory=list)
    victim_uids: dict[str, list[str]] = field(default_factory=dict)


class Extender(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.attempt = Attempt("", may_nominate=False)

    def settings(self) -> Object:
        """An entry for the `extenders` of a KubeSchedulerConfiguration."""
        url = f"http://127.0.0.1:{self.server_port}"
        verbs = {"filterVerb": "filter", "preemptVerb": "preempt"}
        return {"urlPrefix": url, **verbs, "nodeCacheCapable": True, "httpTimeout": "60s"}

    def filter(self, request: Object) -> Object:
        attempt = self._first_attempt_at(request["Pod"])
        if attempt is None:
            return {"NodeNames": [], "FailedAndUnresolvableNodes": dict.fromkeys(request["NodeNames"], "held")}
        attempt.feasible = sorted(request["NodeNames"])
        return {"NodeNames": request["NodeNames"]}

    def preempt(self, request: Object) -> Object:
        attempt, candidates = self._first_attempt_at(request["Pod"]), request["NodeNameToMetaVictims"]
        if attempt:
            attempt.victim_uids = {node: [pod["UID"] for pod in found["Pods"]] for node, found in candidates.items()}
        return {"NodeNameToMetaVictims": candidates if attempt and attempt.may_nominate else {}}

    def _first_attempt_at(self, pod: Object) -> Attempt | None:
        attempt = self.attempt
        is_first = pod["metadata"]["uid"] == attempt.uid and not attempt.feasible and not attempt.victim_uids
        return attempt if is_first else None


class _Handler(BaseHTTPRequestHandler):
    server: Extender

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        verb = {"/filter": self.server.filter, "/preempt": self.server.preempt}[self.path]
        answer = json.dumps(verb(request)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve() -> Iterator[Extender]:
    with Extender() as extender:
        thread = Thread(target=extender.serve_forever, kwargs={"poll_interval": 0.05})
        thread.start()
        try:
            yield extender
        finally:
            extender.shutdown()
            thread.join()
