"""The production web server."""

import gc
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from operations.services.warm_up import import_ahead, load_ahead
from parcelsight.cores import usable_cores
from parcelsight.errors import InputError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
MAX_WORKERS = 8
THREADS_PER_WORKER = 4
WARM_UP_SECONDS = 10
REQUESTS_PER_RECONNECTION = 25


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """Claims the port now, so that a busy one is reported before any slow work."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error}. Choose another port with --port."
        ) from error
    # Otherwise each answer's body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket, jurisdiction: str | None = None) -> str:
    host, port = listener.getsockname()[:2]
    page = reverse("map", args=[jurisdiction]) if jurisdiction else "/"
    return f"http://[{host}]:{port}{page}" if ":" in host else f"http://{host}:{port}{page}"


def _keep_warm(worker: Any) -> None:
    """Looks for something to load ahead, at the start and then while requests keep coming."""
    seen = None
    while True:
        if seen != (seen := worker.nr):
            try:
                load_ahead()
            except Exception:
                worker.log.exception("The models could not be loaded ahead.")
            connections.close_all()
        time.sleep(WARM_UP_SECONDS)


def _share_clients(worker: Any, request: Any) -> None:
    """One worker may hold every open connection. Closing some lets the others take them."""
    if worker.nr % REQUESTS_PER_RECONNECTION == 0:
        request.force_close()


def _start_worker(worker: Any) -> None:
    threading.Thread(target=_keep_warm, args=[worker], daemon=True).start()


class Server(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.descriptor = listener.detach()
        super().__init__()

    def load_config(self) -> None:
        self.cfg.set("bind", f"fd://{self.descriptor}")
        self.cfg.set("workers", min(usable_cores(), MAX_WORKERS))
        self.cfg.set("threads", THREADS_PER_WORKER)
        self.cfg.set("graceful_timeout", 3)
        self.cfg.set("loglevel", "warning")
        self.cfg.set("preload_app", True)
        self.cfg.set("control_socket_disable", True)
        self.cfg.set("pre_request", _share_clients)
        self.cfg.set("post_worker_init", _start_worker)

    def load(self) -> Callable[..., Any]:
        from parcelsight.wsgi import application

        import_ahead()
        # Otherwise each full collection stops a worker to walk all the libraries, and copies them.
        gc.freeze()
        # Forked workers must not share the parent's database connection.
        connections.close_all()
        return application
