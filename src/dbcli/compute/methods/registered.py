"""The methods that a stage runs: its built-in ones, and those that users have registered."""

from dbcli.compute.engine.context import Context
from dbcli.compute.methods.built_in import built_in_variants
from dbcli.compute.methods.folder import folder_method
from dbcli.compute.methods.model import model_method
from dbcli.compute.methods.variants import Variant
from dbcli.manifests.study import QUESTION_STAGES


def all_variants(context: Context) -> list[Variant]:
    """The stage's built-in and users' methods. `sharp` is left out where there is no reference."""
    has_reference = any(frame.reference for clip in context.clips() for frame in clip.frames)
    variants = [v for v in built_in_variants(context) if has_reference or v.label != "sharp"]
    sql = (
        "select m.*, answers_only from methods as m join study_methods using (method) "
        "where study = $study and dataset = $dataset order by method"
    )
    for row in context.rows(sql) if context.stage.user_methods else ():
        if row["answers_only"] and context.scope.stage not in QUESTION_STAGES:
            continue
        method = (folder_method if row["kind"] == "folder" else model_method)(context, row)
        variants.append(Variant(row["method"], None, method))
    return variants
