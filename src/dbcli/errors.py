"""The error that users can mend themselves."""


class UserError(Exception):
    """A mistake in the input. Its text is one sentence that names the cause and what to do."""
