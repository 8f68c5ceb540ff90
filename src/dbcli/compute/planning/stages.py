"""Which planner each stage has. Most are the plain loop over pairs, with other settings."""

from dbcli.compute.planning.calibration import CalibrationStage
from dbcli.compute.planning.examples import FeatureStage, RestorationStage
from dbcli.compute.planning.odometry import OdometryStage
from dbcli.compute.planning.oracle import OracleStage
from dbcli.compute.planning.orb_cap import CapStage
from dbcli.compute.planning.pairs import PairStage
from dbcli.compute.planning.plan import Planner
from dbcli.compute.planning.stopping import StoppingStage

PLANNERS: dict[str, Planner] = {
    "calibration": CalibrationStage(),
    "restoration": RestorationStage(),
    "boundary": PairStage(),
    "length": PairStage(),
    "wiener": PairStage(),
    "rgb": PairStage(),
    "oracle": OracleStage(),
    "features": FeatureStage(),
    "orb_cap": CapStage(),
    "stopping": StoppingStage(),
    "distortion": PairStage(),
    "odometry": OdometryStage(),
}
