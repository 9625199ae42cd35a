"""The error that a user can put right."""


class InputError(Exception):
    """Bad input or set-up. The message is one line that names the cause; commands exit with 2."""
