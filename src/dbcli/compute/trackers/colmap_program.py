"""The program behind `--tracker colmap`. It is run by its path, and imports nothing of dbcli.

Its arguments are `{sequence}`, `{trajectory}`, `{metrics}` and a seed. A change to its results
needs a higher `SETTINGS_VERSION` in colmap.py.

COLMAP is by Schönberger and Frahm, "Structure-from-Motion Revisited", CVPR 2016.
"""

import json
import sys
from pathlib import Path
from typing import Any

#: dbcli runs one tracker on each core.
_ONE_THREAD: dict[str, Any] = {"num_threads": 1}


def camera_options(sequence: Path) -> dict[str, str]:
    """Empty without a calibration, and COLMAP then estimates one."""
    if not (sequence / "calibration.txt").exists():
        return {}
    fx, fy, cx, cy = map(float, (sequence / "calibration.txt").read_text().split())
    # COLMAP puts the centre of the first pixel at (0.5, 0.5).
    model, values = "PINHOLE", [fx, fy, cx + 0.5, cy + 0.5]
    if (sequence / "distortion.txt").exists():
        lens, *coefficients = (sequence / "distortion.txt").read_text().split()
        if lens == "equidistant":
            model, wanted = "OPENCV_FISHEYE", 4
        else:
            model, wanted = ("OPENCV", 4) if len(coefficients) == 4 else ("FULL_OPENCV", 8)
        values += [*map(float, coefficients), *[0.0] * (wanted - len(coefficients))]
    return {"camera_model": model, "camera_params": ",".join(map(str, values))}


def reconstruct(sequence: Path, seed: int) -> list[Any]:
    """The models that the frames fall into, the one with the most frames first."""
    try:
        import pycolmap
    except ImportError as error:
        print(f"pycolmap cannot be imported: {error}")
        sys.exit(127)  # dbcli takes this status for an error, and stores no lost run.

    database, images, camera = Path("colmap.db"), sequence / "rgb", camera_options(sequence)
    pycolmap.set_random_seed(seed)
    sift = {"max_num_features": 2000, "first_octave": 0}
    pycolmap.extract_features(
        database,
        images,
        camera_mode=pycolmap.CameraMode.SINGLE,
        reader_options=pycolmap.ImageReaderOptions(camera),
        extraction_options=pycolmap.FeatureExtractionOptions(_ONE_THREAD | {"sift": sift}),
    )
    pycolmap.match_sequential(
        database,
        pycolmap.FeatureMatchingOptions(_ONE_THREAD),
        # Each frame is matched with those that come 1, 2, 4 and 8 later.
        pycolmap.SequentialPairingOptions(_ONE_THREAD | {"overlap": 4}),
        pycolmap.TwoViewGeometryOptions({"ransac": {"random_seed": seed}}),
    )
    options = _ONE_THREAD | {
        "ba_refine_focal_length": not camera,
        "ba_refine_extra_params": not camera,
        # COLMAP would take a given coefficient over 1, as TUM's fr1 has, for a failed estimate.
        "max_extra_param": 1e6 if camera else 1.0,
        "extract_colors": False,
        "min_model_size": 3,
        "random_seed": seed,
        # The pace of global adjustments that COLMAP itself chooses for a video.
        "ba_global_frames_ratio": 1.4,
        "ba_global_points_ratio": 1.4,
        # A car drives straight ahead, which COLMAP's defaults take for a poor start.
        "mapper": {"init_max_forward_motion": 1.0, "init_min_tri_angle": 2.0},
    }
    models = pycolmap.incremental_mapping(
        database, images, Path(), pycolmap.IncrementalPipelineOptions(options)
    )
    return sorted(models.values(), key=lambda model: -model.num_reg_images())


def main(sequence: Path, trajectory: Path, metrics: Path, seed: int) -> None:
    listed = (line.split() for line in (sequence / "rgb.txt").read_text().splitlines())
    times = {Path(words[1]).name: words[0] for words in listed if words[0] != "#"}
    figures: dict[str, float] = {"registered": 0, "pieces": 0}
    if models := reconstruct(sequence, seed):
        model = models[0]
        figures = {
            "registered": model.num_reg_images() / len(times),
            "pieces": len(models),
            "track_length": model.compute_mean_track_length(),
            "reprojection_px": model.compute_mean_reprojection_error(),
        }
        if not camera_options(sequence):
            [camera] = model.cameras.values()
            figures |= {"focal_px": camera.params[0], "radial": camera.params[3]}
        with trajectory.open("w") as file:
            for image in sorted(map(model.image, model.reg_image_ids()), key=lambda i: i.name):
                pose = image.cam_from_world().inverse()  # dbcli takes the camera in the world.
                print(times[image.name], *pose.translation, *pose.rotation.quat, file=file)
    metrics.write_text(json.dumps(figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
