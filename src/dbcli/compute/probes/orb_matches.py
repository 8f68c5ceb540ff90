"""The primary setting with ORB alone."""

from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probes
from dbcli.compute.probes.matches import primary


def probes(context: Context) -> Probes:
    yield PRIMARY, primary(context, "orb")
