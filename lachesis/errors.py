"""The one kind of failure that is the user's to fix."""


class InputError(ValueError):
    """A file, table or parameter cannot be used. The message is written for its owner to read."""
