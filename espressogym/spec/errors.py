"""The errors that users are meant to read."""


class EspressoGymError(Exception):
    """Names a cause and the next step. The CLI prints it without a traceback."""
