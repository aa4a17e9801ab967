"""Where the database, the broker and the server are."""

from __future__ import annotations

import os

from pydantic import Field

from gatelearn_core.environment import Environment


class Addresses(Environment):
    url: str = Field(
        default="sqlite:///gatelearn.db",
        repr=False,
        description="A SQLAlchemy URL for SQLite or PostgreSQL, or a server's http(s):// address.",
    )
    broker: str | None = Field(
        default=None, repr=False, description="A Redis URL. Without one, work happens in-process."
    )
    token: str | None = Field(default=None, repr=False, description="The server's token.")

    @property
    def is_server(self) -> bool:
        return self.url.lower().startswith(("http://", "https://"))

    def hand_down(self) -> None:
        """Make these the addresses of child processes."""
        os.environ.update(GATELEARN_URL=self.url, GATELEARN_BROKER=self.broker or "")
