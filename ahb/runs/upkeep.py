"""What a server does in the background for its workspace."""

import logging
import threading
import time

from ahb.runs.workspace import Workspace

_PAUSE_SECONDS = 1
_ROUNDS_PER_SWEEP = 60


def start_upkeep(workspace: Workspace) -> None:
    """Jobs of an earlier server end without telling this one, so it has to keep looking."""

    def keep_up() -> None:
        while True:
            for turn in range(_ROUNDS_PER_SWEEP):
                try:
                    if workspace.queue.jobs():
                        workspace.queue.advance()
                    if turn == 0:
                        workspace.sweep()
                except Exception as error:  # the queue must outlive a passing fault
                    logging.getLogger(__name__).warning("Workspace upkeep failed: %s", error)
                time.sleep(_PAUSE_SECONDS)

    threading.Thread(target=keep_up, daemon=True).start()
