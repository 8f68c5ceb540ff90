"""The primary setting with ORB alone."""

from dbcli.compute.measures import PRIMARY, Context, Measures
from dbcli.compute.measures.matches import primary


def measures(context: Context) -> Measures:
    yield PRIMARY, primary(context, "orb")
