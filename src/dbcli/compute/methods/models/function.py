"""A function from a file or a module."""

import json

from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.loading import import_function


def load(source: UserCode, device: str) -> Model:
    return as_model(source.label, import_function(source), json.loads(source.options))
