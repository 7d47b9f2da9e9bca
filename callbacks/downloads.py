"""Sending a file, or having a job write it first. assets/share/downloads.js is the other side."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Response, jsonify, request, send_file

from ahb.errors import InputError
from ahb.exports.registry import MIME_TYPES
from ahb.runs.downloads import written_path
from ahb.runs.edition import EDITION
from ahb.runs.jobs import Job
from ahb.runs.precomputed import is_for_a_job
from ahb.runs.refusals import NO_ROOM, NotFoundError, ReadOnlyError
from ahb.runs.run import Run
from callbacks.check_jobs import fill_job_slot


def refuse(refusal: InputError) -> tuple[dict[str, str], int]:
    return {"error": str(refusal)}, {NotFoundError: 404, ReadOnlyError: 403}.get(type(refusal), 422)


def attachment(data: bytes, name: str) -> Response:
    mime = MIME_TYPES[name.rpartition(".")[2]]
    return send_file(io.BytesIO(data), mime, as_attachment=True, download_name=name)


def file_or_job(
    run: Run,
    job: Job,
    arguments: dict[str, Any],
    name: str,
    seconds: float,
    make: Callable[[], bytes],
) -> Response:
    """202 tells a page that offered to wait (RFC 7240) to follow the job, and then ask again."""
    if is_for_a_job(run, seconds):
        with suppress(OSError):
            return attachment(written_path(job, run.annotations, arguments).read_bytes(), name)
        if request.headers.get("Prefer") == "respond-async" and _is_writing(job, arguments):
            answer = jsonify(kind=job.task)
            answer.status_code = 202
            return answer
    return attachment(make(), name)


def _is_writing(job: Job, arguments: dict[str, Any]) -> bool:
    """It is started if need be. On a full disk it is not, and the file is made in memory."""
    asked, status = arguments | {"edition": EDITION}, job.status()
    if job.arguments == asked and status.message.startswith(NO_ROOM):
        return False
    try:
        if status.state != "running" or job.arguments != asked:
            job.restart(**asked)
    except OSError:
        return False
    return True


fill_job_slot("download", "downloads.collect")
