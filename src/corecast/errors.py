"""The error that users see as a message instead of a traceback."""


class InputError(Exception):
    """Something that the user can fix. The message names the file, the place and the remedy."""
