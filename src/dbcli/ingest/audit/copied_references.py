"""Outputs that are copies of the references."""

from dbcli.ingest.audit.evidence import Finding, Outputs, most, tally


def check_outputs(outputs: Outputs) -> Finding | None:
    # Where the input equals the reference, so does the output of a method that does nothing.
    votes = [
        output.equals(reference)
        for output, (_, blurred, reference) in outputs.sample
        if reference and not reference.equals(blurred) and not output.equals(blurred)
    ]
    if not most(votes):
        return None
    cause = f"the output is a copy of the reference {tally(votes)}"
    return Finding(cause, advice="name the method's own outputs")
