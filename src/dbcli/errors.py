"""Errors that are no fault of ours: a user's mistake, and Ctrl-C."""


class UserError(Exception):
    """A mistake in the input. Its text is one sentence that names the cause and what to do."""


def is_interrupt(error: BaseException) -> bool:
    """Whether Ctrl-C caused it. DuckDB raises an error of its own, and keeps only the words."""
    chain = (error, error.__cause__, error.__context__)
    in_query = isinstance(error, RuntimeError) and str(error) == "Query interrupted"
    in_callback = "failed: KeyboardInterrupt" in str(error)
    return in_query or in_callback or any(isinstance(cause, KeyboardInterrupt) for cause in chain)
