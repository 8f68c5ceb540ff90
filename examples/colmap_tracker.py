"""COLMAP as a monocular tracker for dbcli. It needs `pip install pycolmap`.

    dbcli compute --study screen --data kitti=KITTI --tracker-option colmap.scale=true
        --tracker "colmap=python examples/colmap_tracker.py {sequence} {trajectory}"

COLMAP is by Schönberger and Frahm, "Structure-from-Motion Revisited", CVPR 2016.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pycolmap

#: dbcli runs one tracker on each core.
ONE_THREAD = {"num_threads": 1}


def camera_options(sequence: Path) -> dict[str, str]:
    """Without a calibration, COLMAP estimates one."""
    if not (sequence / "calibration.txt").exists():
        return {}
    fx, fy, cx, cy = map(float, (sequence / "calibration.txt").read_text().split())
    # COLMAP puts the centre of the first pixel at (0.5, 0.5).
    model, values = "PINHOLE", [fx, fy, cx + 0.5, cy + 0.5]
    if (sequence / "distortion.txt").exists():
        lens, *coefficients = (sequence / "distortion.txt").read_text().split()
        model, wanted = ("FULL_OPENCV", 8) if lens == "radtan" else ("OPENCV_FISHEYE", 4)
        values += [*map(float, coefficients), *[0.0] * (wanted - len(coefficients))]
    return {"camera_model": model, "camera_params": ",".join(map(str, values))}


def reconstruct(sequence: Path, work: Path) -> pycolmap.Reconstruction | None:
    """The model that holds the most frames."""
    database, images, camera = work / "colmap.db", sequence / "rgb", camera_options(sequence)
    pycolmap.extract_features(
        database,
        images,
        camera_mode=pycolmap.CameraMode.SINGLE,
        reader_options=camera,
        extraction_options=ONE_THREAD | {"sift": {"max_num_features": 2000, "first_octave": 0}},
    )
    pycolmap.match_sequential(database, ONE_THREAD, ONE_THREAD | {"overlap": 4})
    options = ONE_THREAD | {
        "ba_refine_focal_length": not camera,
        "ba_refine_extra_params": not camera,
        "extract_colors": False,
        "min_model_size": 3,
        "random_seed": 0,
        # A car drives straight ahead, which COLMAP's defaults take for a poor start.
        "mapper": {"init_max_forward_motion": 1.0, "init_min_tri_angle": 2.0},
    }
    models = pycolmap.incremental_mapping(database, images, work, options)
    return max(models.values(), key=lambda model: model.num_reg_images(), default=None)


def main(sequence: Path, trajectory: Path) -> None:
    listed = (line.split() for line in (sequence / "rgb.txt").read_text().splitlines())
    times = {Path(words[1]).name: words[0] for words in listed if words[0] != "#"}
    with TemporaryDirectory(dir=".") as work:
        model = reconstruct(sequence, Path(work))
    if model is None:
        sys.exit("COLMAP found no model.")
    with trajectory.open("w") as file:
        for image in sorted(map(model.image, model.reg_image_ids()), key=lambda each: each.name):
            pose = image.cam_from_world().inverse()  # dbcli takes the camera in the world.
            print(times[image.name], *pose.translation, *pose.rotation.quat, file=file)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
