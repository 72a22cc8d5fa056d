"""Times the integrator beside REBOUND and heyoka, on the workloads of `apsis bench orbits`.

Usage: python3 tools/orbit_peers.py PATH_TO_APSIS
All three get the same Newtonian point masses, and each time is the least of three runs. heyoka's compiling is left out.
"""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import heyoka
import numpy as np
import rebound
from numpy.typing import NDArray

Array = NDArray[np.float64]
# It is set up, and when called it runs and returns every position.
Run = Callable[[], Array]
DAY_S, AU_M = 86400.0, 149597870700.0
EARTH, MOON = 3, 4


def prepare_rebound(gms: list[float], states: Array, seconds: float) -> Run:
    simulation = rebound.Simulation()
    simulation.G, simulation.dt = 1.0, 100.0
    for index, state in enumerate(states):
        mass = gms[index] if index < len(gms) else 0.0
        simulation.add(m=mass, **dict(zip(["x", "y", "z", "vx", "vy", "vz"], state, strict=True)))
    simulation.N_active = len(gms)

    def run() -> Array:
        simulation.integrate(seconds)
        return np.array([particle.xyz for particle in simulation.particles])

    return run


def prepare_heyoka(gms: list[float], states: Array, seconds: float) -> Run:
    """In astronomical units and days, since in SI its Taylor coefficients overflow."""
    units = np.repeat([AU_M, AU_M / DAY_S], 3)
    equations = heyoka.model.nbody(len(states), masses=[gm * DAY_S**2 / AU_M**3 for gm in gms])
    integrator = heyoka.taylor_adaptive(equations, (states / units).ravel(), compact_mode=True)

    def run() -> Array:
        integrator.propagate_until(seconds / DAY_S)
        return np.array(integrator.state.reshape(-1, 6)[:, :3] * AU_M)

    return run


def timed(run: Run) -> tuple[float, Array]:
    began = time.perf_counter()
    positions = run()
    return time.perf_counter() - began, positions


def main(apsis: str) -> None:
    with (Path(__file__).resolve().parents[1] / "tests/data/de440.csv").open() as table:
        rows = [[float(cell) for cell in row[2:]] for row in csv.reader(table) if row[0] == "2451545.0"]
    gms, bodies = [row[0] for row in rows], np.array(rows)[:, 1:]
    ours = json.loads(subprocess.run([apsis, "bench", "orbits", "--json"], check=True, capture_output=True).stdout)

    print(f"{'':14}{'Ours':>10}{'REBOUND':>10}{'heyoka':>10}{'Ratio':>8}  Our end from REBOUND's")
    for workload in ours["workloads"]:
        start, seconds = workload["start"], workload["days"] * DAY_S
        states = np.vstack([bodies, bodies[EARTH] + np.ravel(start)]) if start else bodies
        (first_s, positions), (second_s, _) = (
            min((timed(prepare(gms, states, seconds)) for _ in range(3)), key=lambda result: result[0])
            for prepare in (prepare_rebound, prepare_heyoka)
        )
        miss_m = np.linalg.norm(positions[-1 if start else MOON] - positions[EARTH] - workload["end_m"])
        times = "".join(f"{1e3 * each:>7.1f} ms" for each in (workload["seconds"], first_s, second_s))
        print(f"{workload['name']:14}{times}{workload['seconds'] / min(first_s, second_s):>8.2f}  {miss_m:.3f} m")
    print(f"One vessel in low orbit: {ours['top_warp']:,.0f} times real time")
    print(f"1,000 vessels: {ours['thousand_vessels_s'] / ours['hundred_vessels_s']:.1f} times the cost of 100")


if __name__ == "__main__":
    main(sys.argv[1])
