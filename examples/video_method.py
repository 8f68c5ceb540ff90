"""A video method: it sharpens each frame by its difference from a running mean of earlier ones.

dbcli compute --study screen --data walk=walk.mp4 --method ours=examples/video_method.py:restore
"""

import cv2


def restore(frames, amount=0.5):
    """`frames` gives one group's frames in order, as float32 RGB in [0, 1]."""
    smooth = None
    for frame in frames:
        blurred = cv2.GaussianBlur(frame, (0, 0), 2)
        # The state lasts for this group alone, since each group is a new call.
        smooth = blurred if smooth is None else 0.9 * blurred + 0.1 * smooth
        yield frame + amount * (frame - smooth)
