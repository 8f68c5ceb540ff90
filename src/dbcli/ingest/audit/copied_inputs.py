"""References that are copies of the inputs."""

from dbcli.ingest.audit.evidence import Data, Finding, most, tally


def check_data(data: Data) -> Finding | None:
    votes = [
        reference.equals(blurred)
        for _, blurred, reference in data.recorded
        if reference and not blurred.flat
    ]
    if not most(votes):
        return None
    cause = f"the reference is a copy of the blurred image {tally(votes)}"
    return Finding(cause, advice="put the sharp images in its place")
