"""A user's tracker as the text of a script."""

#: It reads only the list of frames, and starts in a fraction of a real system's time.
SLAM = """
import sys
frames = [line.split() for line in open(sys.argv[1] + "/rgb.txt") if line[0] != "#"]
noise = sum(open(sys.argv[1] + "/" + frames[0][1], "rb").read()) % 997 / 1e5
with open(sys.argv[2], "w") as file:
    for n, (time, _) in enumerate(frames):
        print(time, n / 20, n * n * noise, 0, 0, 0, 0, 1, file=file)
"""
