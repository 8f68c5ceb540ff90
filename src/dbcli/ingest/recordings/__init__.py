"""From a recording in any format to the rows of `sequences` and `sequence_frames`.

A reader describes a recording as `Footage`. All that follows is the same for every format: `setup`
settles its camera and its ground truth, `choosing` its frames, `exposing` what a synthetic exposure
needs, and `rows` writes that down.
"""
