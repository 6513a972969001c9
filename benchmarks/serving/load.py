"""Keeps a server busy from one thread, which leaves it nearly all of the cores that they share."""

import re
import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.serving.server import Server

CONNECTIONS = 16
_LENGTH = re.compile(rb"(?i)content-length: (\d+)")


def requests_a_second(
    server: Server, paths: Iterator[str], headers: dict[str, str], seconds: float
) -> float:
    rest = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    answered, started = 0, time.perf_counter()

    def send(connection: socket.socket) -> None:
        connection.sendall(f"GET {next(paths)} HTTP/1.1\r\nHost: localhost\r\n{rest}\r\n".encode())

    def connect() -> socket.socket:
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        selector.register(connection, selectors.EVENT_READ, bytearray())
        return connection

    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for _ in range(CONNECTIONS):
            send(connect())
        while selector.get_map():
            for key, _ in selector.select():
                if not (part := key.fileobj.recv(65536)):
                    raise RuntimeError("The server closed a connection.")
                key.data.extend(part)
                if _is_whole(key.data):
                    answered += 1
                    is_closing = b"Connection: close" in key.data
                    is_over = time.perf_counter() - started > seconds
                    key.data.clear()
                    if is_closing or is_over:
                        selector.unregister(key.fileobj).fileobj.close()
                    if not is_over:
                        send(connect() if is_closing else key.fileobj)
    return answered / (time.perf_counter() - started)


def _is_whole(received: bytearray) -> bool:
    head, gap, body = received.partition(b"\r\n\r\n")
    if gap and not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"The server answered {bytes(head[:40])!r}.")
    return bool(gap) and len(body) == int(_LENGTH.search(head)[1])
