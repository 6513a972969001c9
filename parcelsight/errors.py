"""Errors whose message is meant for the user. Each names the cause and, if any, the remedy."""


class ParcelsightError(Exception):
    pass


class InputError(ParcelsightError):
    """A file, an option or a name given by the user cannot be used."""


class NotEnoughDataError(ParcelsightError):
    """The stored data cannot support this step. `revalue` skips the step and says why."""


class NotFoundError(InputError):
    """What the user has named does not exist, or is not theirs to see."""


class SetupError(ParcelsightError):
    """The database, the home folder or pretrained weights are out of reach."""


def one_line(cause: object) -> str:
    """Another program's words, to be quoted within a sentence."""
    return " ".join(str(cause).split()).rstrip(".")
