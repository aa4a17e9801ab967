"""SIGTERM in a process that works on slices."""

from __future__ import annotations

import signal
import socket
import threading

SHUTDOWN_SECONDS = 20


def set_on_sigterm(stopping: threading.Event) -> None:
    """SIGTERM sets the event. Should a frozen database hold up the commit, SIGALRM follows.

    Python's own handler would wait for the compiled loop to return, so a thread listens instead.
    """
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)

    def listen() -> None:
        with ours, theirs:
            while True:
                if signal.SIGTERM in ours.recv(64) and not stopping.is_set():
                    stopping.set()
                    signal.alarm(SHUTDOWN_SECONDS)

    signal.set_wakeup_fd(theirs.fileno())
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=listen, name="signals", daemon=True).start()
