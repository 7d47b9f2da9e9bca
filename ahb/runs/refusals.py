"""Why a run or an upload cannot be opened, changed or saved."""

import errno

from ahb.errors import InputError

NO_ROOM = "There was no room to save this"


class NotFoundError(InputError):
    """There is no such run or upload, or none for this visitor. The two read the same."""

    def __init__(self, noun: str) -> None:
        super().__init__(
            f"There is no such {noun} for this browser. It may belong to another browser or have "
            "been deleted, or its link may be incomplete or revoked. If you started AHB, open the "
            "owner link that it printed to see everything."
        )


class ReadOnlyError(InputError):
    def __init__(self) -> None:
        super().__init__("This is a shared, read-only link. Only the run's author can do that.")


class DamagedError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This cannot be opened, because its record in the workspace is damaged. Delete it on "
            "the Runs page, and start again from the data."
        )


def disk_fault(error: BaseException) -> str | None:
    """What to tell the user of an error from the file system. It names no path."""
    if not isinstance(error, OSError) or not error.strerror:
        return None
    return lack_of_space(error) or (
        f"The workspace could not be read or written ({error.strerror}). Check its disk and its "
        "permissions, and try again."
    )


def lack_of_space(error: BaseException) -> str | None:
    """What to tell the user, if that is what the error means."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"{NO_ROOM} ({error.strerror}). Finished runs are unharmed. "
            "Free some disk space, for example by deleting runs, and try again."
        )
    return None
