"""What a route answers when the workspace's disk lets it down."""

from flask import Blueprint

from ahb.runs.refusals import lack_of_space
from callbacks.browser import error_message

routes = Blueprint("faults", __name__)


@routes.app_errorhandler(OSError)
def explain(error: OSError) -> tuple[dict[str, str], int]:
    return {"error": error_message(error)}, 507 if lack_of_space(error) else 409
