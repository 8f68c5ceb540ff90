"""A tracker that does as it is told: python scripted.py SEQUENCE TRAJECTORY DIARY RUN DEEDS...

Run n does the n-th deed, or else the last. It notes in the folder DIARY what it was given, and adds
a line to the file that the last argument may name.
"""

import hashlib
import json
import math
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

sequence, trajectory, diary = map(Path, sys.argv[1:4])
run, deeds = int(sys.argv[4]), sys.argv[5:]
deed = deeds[min(run, len(deeds)) - 1]
files = [path for path in sorted(sequence.parent.rglob("*")) if path.is_file()]
note = {
    "arguments": sys.argv[1:],
    "folder": str(Path.cwd()),
    "hears_ctrl_c": signal.getsignal(signal.SIGINT) != signal.SIG_IGN,
    "files": {
        path.relative_to(sequence.parent).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    },
    "pids": [os.getpid()],
}
if deed in ("hang", "leave"):
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(100)"]
    note["pids"].append(subprocess.Popen(sleeper, start_new_session=deed == "hang").pid)
entry = diary / uuid.uuid4().hex
entry.write_text(json.dumps(note))
entry.rename(entry.with_suffix(".json"))
if Path(deeds[-1]).is_absolute():
    with Path(deeds[-1]).open("a") as count:
        count.write("once more\n")
print(f"doing {deed} in {sequence}", flush=True)

times = [line.split()[0] for line in (sequence / "rgb.txt").read_text().splitlines()[3:]]
poses = [f"{t} {n / 10} {math.sin(n * run) / 50} 0 0 0 0 1\n" for n, t in enumerate(times)]
texts = {
    "empty": "",
    "nan": "".join(poses).replace(" 0 0 0 0 1", " nan 0 0 0 1"),
    "cut": "".join(poses)[:-9],
    "two": poses[0] + poses[-1],
    "numbered": "".join(f"{n} {n} 0 0 0 0 0 1\n" for n in range(len(times))),
    "frozen": "".join(f"{t} 1 2 3 0 0 0 1\n" for t in times),
}
if not (diary / "mended").exists():
    if deed == "terminated":
        sys.exit(143) if os.name == "nt" else os.kill(os.getpid(), signal.SIGTERM)
    if deed == "killed_in_a_shell":
        sys.exit(137)
    if deed == "no_room":
        sys.exit("OSError: [Errno 28] No space left on device")
if deed == "hang":
    time.sleep(100)
if deed != "nothing":
    trajectory.write_text(texts.get(deed, "".join(poses)))
if deed == "abort":
    os.abort()
sys.exit(3 if deed == "fail" or (deed == "flaky" and not (diary / "mended").exists()) else 0)
