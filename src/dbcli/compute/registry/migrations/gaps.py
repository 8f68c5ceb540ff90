"""Format 1 joined the frames on both sides of a gap in the ground truth by one step."""

from dbcli.compute.registry.data.datasets import register_dataset
from dbcli.compute.registry.data.missing_files import images_differ
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.folders import follow_datasets
from dbcli.errors import UserError
from dbcli.messages import listing, say

_UNCOUNTED = "select item_id from interrupted_sequences where dataset = $name and n_gaps is null"
_WITH_GAPS = "select item_id from sequences where dataset = $name and n_gaps > 0"


def mend_gaps(registry: Registry, study: str) -> None:
    """Reads each such data set again, unless that would lose results to files that have gone."""
    store = registry.store
    for name in store.column("select dataset from repairs where repair = 'gaps' order by all"):
        # There is none if the run has named the data, and so read it again.
        if doubtful := store.column(_UNCOUNTED, name=name):
            try:
                if images_differ(registry, name, None):
                    raise UserError("Its files have changed or gone.")
                register_dataset(registry, study, name, None, {}, replace=False, unchanged=True)
            except UserError as error:
                say(
                    f"The trajectory errors of {listing(doubtful, 8)} in {name} may come from gaps "
                    f"in the ground truth, and cannot be mended. {error} Name the data again with "
                    f"--data {name}=PATH."
                )
                continue
            follow_datasets(registry, study, (), ())
        if mended := store.column(_WITH_GAPS, name=name):
            say(
                f"An earlier release stepped across gaps in the ground truth of "
                f"{listing(mended, 8)} in {name}, which counted as errors, so those sequences are "
                "scored again."
            )
        store.delete("repairs", {"dataset": name, "repair": "gaps"})
