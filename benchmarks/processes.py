"""Running facerec and its peers as whole processes, and measuring them."""

import os
import subprocess
import sys
from typing import NamedTuple

Command = list[str]
START_UP = [sys.executable, "-c", "import numpy, PIL.Image, click"]
# A child's peak memory starts at its parent's, so a small process does the measuring.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def facerec(*words: object) -> Command:
    return [os.path.join(os.path.dirname(sys.executable), "facerec"), *map(str, words)]


def peer(name: str, *words: object, components: int = 100, side: int = 0) -> Command:
    settings = f"PEER_COMPONENTS={components}", f"PEER_SIDE={side}", "OPENCV_LOG_LEVEL=ERROR"
    return ["env", *settings, sys.executable, "-m", "benchmarks.peers", name, *map(str, words)]


def output(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr[-1000:]}")
    return done.stdout


def cost(*commands: Command) -> Cost:
    """Of running these one after another."""
    costs = [Cost(*map(float, output([sys.executable, "-S", "-c", _STOPWATCH, *each]).split())) for each in commands]
    return Cost(sum(each.seconds for each in costs), max(each.megabytes for each in costs))


def has_networks() -> bool:
    return bool(os.environ.get("FACEREC_NETWORKS"))
