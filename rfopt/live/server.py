"""Serves the page to this machine alone. No request names a file."""

import logging
import secrets
import socket
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import BaseWSGIServer, make_server

from rfopt.errors import InputError
from rfopt.live.frame import frame_of
from rfopt.live.workbench import Workbench

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(bench: Workbench, token: str, port: int) -> Flask:
    app, lock = Flask(__name__, static_url_path=f"/{token}"), Lock()
    app.config["MAX_CONTENT_LENGTH"] = 10_000

    @app.before_request
    def admit() -> None:
        """The check of Host stops DNS rebinding, and that of Origin stops another site's script."""
        own, given = f"{HOST}:{port}", request.path.split("/")[1]
        is_local = (
            request.headers.get("Host") == own
            and request.headers.get("Origin", f"http://{own}") == f"http://{own}"
        )
        if not (is_local and secrets.compare_digest(given.encode(), token.encode())):
            abort(403)

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get(f"/{token}/")
    def page() -> Response:
        return app.send_static_file("page.html")

    @app.post(f"/{token}/act")
    def act() -> Response:
        given: Any = request.get_json()
        if not isinstance(given, dict):
            abort(400)
        with lock:
            try:
                bench.follow()
                if given.get("do") != "poll":
                    bench.act(given)
                elif given.get("seen") == bench.revision and not bench.job:
                    return jsonify({})
            except InputError as error:
                return jsonify({"error": str(error)})
            return jsonify(frame_of(bench))

    return app


def listening(bench: Workbench, port: int) -> tuple[BaseWSGIServer, str]:
    """The server, which has yet to be run, and the page's address."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its log of requests would hold the token
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}. Choose another, or leave it out."
        ) from None
    with listener:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        server = make_server(HOST, port, application(bench, token, port), threaded=True, fd=listener.fileno())
    return server, f"http://{HOST}:{port}/{token}/"
