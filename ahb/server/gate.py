"""Who may come in: the host names served, the passcode, and the owner's tokens."""

import hashlib
import hmac
import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

SHORTEST_PASSCODE = 8
WINDOW_SECONDS = 60
MOST_WRONG_PER_ADDRESS = 10
MOST_WRONG_IN_ALL = 100


@dataclass
class Gate:
    hosts: tuple[str, ...] = ("127.0.0.1", "localhost")
    passcode: str | None = field(default=None, repr=False)
    public_url: str | None = None
    owner_token: str = field(default_factory=secrets.token_urlsafe, repr=False)

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong: deque[tuple[float, str]] = deque()
        self._single_use: str | None = None

    def single_use_token(self) -> str:
        """For opening the browser, whose command line other users of the computer can read."""
        self._single_use = secrets.token_urlsafe()
        return self._single_use

    def is_owner_token(self, token: str) -> bool:
        with self._lock:
            if self._single_use and _same(token, self._single_use):
                self._single_use = None
                return True
        return _same(token, self.owner_token)

    def try_passcode(self, guess: str, address: str) -> Literal["right", "wrong", "wait"]:
        """While an address has to wait, its guesses are not looked at."""
        with self._lock:
            now = time.monotonic()
            while self._wrong and now - self._wrong[0][0] > WINDOW_SECONDS:
                self._wrong.popleft()
            from_there = sum(source == address for _, source in self._wrong)
            if from_there >= MOST_WRONG_PER_ADDRESS or len(self._wrong) >= MOST_WRONG_IN_ALL:
                return "wait"
            if self.passcode and _same(guess, self.passcode):
                return "right"
            self._wrong.append((now, address))
            return "wrong"

    def stamp(self, secret: str) -> str:
        """What an admitted browser holds. Another passcode makes every browser ask again."""
        return hmac.new(secret.encode(), _digest(self.passcode or ""), "sha256").hexdigest()


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="backslashreplace")).digest()


def _same(given: str, wanted: str) -> bool:
    """Digests have one length, so the time taken tells nothing."""
    return hmac.compare_digest(_digest(given), _digest(wanted))
