"""Release 0.1.0 joined the frames on both sides of a gap in the ground truth by one step."""

from dbcli.compute.registry.datasets import register_dataset
from dbcli.compute.registry.folders import follow_datasets
from dbcli.compute.registry.missing_files import images_differ
from dbcli.compute.registry.state import Registry
from dbcli.errors import UserError
from dbcli.messages import listing, say


def mend_gaps(registry: Registry, study: str) -> None:
    """Reads each such data set again, unless that would lose results to files that have gone."""
    for row in registry.store.rows("from unmended_sets order by dataset"):
        name = row["dataset"]
        try:
            if images_differ(registry, name, None):
                raise UserError("Its files have changed or gone.")
            register_dataset(registry, study, name, None, {}, replace=False, unchanged=True)
        except UserError as error:
            say(
                f"The trajectory errors of {listing(row['items'], 8)} in {name} may come from gaps "
                f"in the ground truth, and cannot be mended. {error} Name the data again with "
                f"--data {name}=PATH."
            )
        else:
            follow_datasets(registry, study, (), ())
