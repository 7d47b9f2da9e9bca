"""What a job says when its process ended before its work did."""

import signal

DIED = (
    "The job stopped without finishing. The computer may have run out of memory or disk space, "
    "or been shut down."
)
DAMAGED = "The record of this job is damaged, so it is not known how the job ended."
SERVER_STOPPED = "The job was interrupted, because AHB was stopped with Ctrl+C."
_CAUSES = {
    "SIGINT": "by Ctrl+C",
    "SIGBREAK": "by Ctrl+Break",
    "SIGHUP": "because its terminal was closed",
    "SIGTERM": "by another program, or because the computer was shutting down",
}
# Those that this system has, each with its message.
STOP_SIGNALS = {
    getattr(signal, name): f"The job was interrupted {cause}."
    for name, cause in _CAUSES.items()
    if hasattr(signal, name)
}


def log_pointer(kind: str) -> str:
    return f"Details are in jobs/{kind}/log.txt, in the run's folder."


def exit_message(kind: str, code: int) -> str:
    """A negative `code` is a signal. Only a kill suggests a lack of memory."""
    if -code in STOP_SIGNALS:
        return STOP_SIGNALS[-code]
    if -code == getattr(signal, "SIGKILL", None):
        return DIED
    return f"The job stopped without finishing, with exit status {code}. {log_pointer(kind)}"
