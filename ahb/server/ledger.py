"""The requests that browsers may send again, because they got no reply."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache

_MOST_BYTES = 32 << 20
_MOST_LANES = 20_000
_ENTRY_BYTES = 500  # beside its body
# Only pages and figures are larger, and making one again changes nothing.
LARGEST_KEPT_BYTES = 64 << 10


@dataclass(frozen=True)
class Reply:
    body: bytes
    status: int
    content_type: str | None


class Ledger:
    """Which requests are being worked on, the latest replies, and how far each lane has got."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._working: set[str] = set()
        self._replies: LRUCache[str, Reply] = LRUCache(
            _MOST_BYTES, lambda reply: len(reply.body) + _ENTRY_BYTES
        )
        self._latest: LRUCache[str, int] = LRUCache(_MOST_LANES)

    def is_working(self, key: str) -> bool:
        return key in self._working

    def begin(self, key: str) -> Reply | None:
        """Waits for an earlier try, and gives its reply. With None, work and then call `end`."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._working)
            if (reply := self._replies.get(key)) is None:
                self._working.add(key)
            return reply

    def end(self, key: str, reply: Reply | None) -> None:
        with self._changed:
            if reply and len(reply.body) <= LARGEST_KEPT_BYTES:
                self._replies[key] = reply
            self._working.discard(key)
            self._changed.notify_all()

    def is_overtaken(self, lane: str, number: int) -> bool:
        """Whether a later request of the lane came first."""
        with self._changed:
            self._latest[lane] = latest = max(number, self._latest.get(lane, 0))
            return number < latest
