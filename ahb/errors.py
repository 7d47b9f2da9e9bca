"""What the package raises and warns with."""


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause and the way out."""


class MatchWarning(UserWarning):
    """The result stands, but something about it should be known before it is used."""
