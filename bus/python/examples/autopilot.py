"""An autopilot that joins the lockstep, and flies the stock rocket from the pad to orbit with the player's controls.

apsis run pad --service 'pilot=python3 autopilot.py'
"""

import numpy as np
from apsis_bus import Core, Inbox, Outbox, serve
from apsis_bus import messages as m

TICKS_PER_DECISION = 8
CRUISE_M = 190e3


def wanted_pitch(vessel: m.Vessel, climb_m_s: float) -> float:
    """In radians: by a schedule in the air, and above it whatever levels off at the cruising height."""
    altitude_m = vessel["altitude_m"]
    if altitude_m < 60e3:
        return float(np.radians(np.interp(altitude_m, [300, 2e3, 10e3, 25e3, 60e3], [90, 80, 62, 47, 30])))
    wanted_climb_m_s = (CRUISE_M - altitude_m) / 80
    return float(np.clip(0.2 + (wanted_climb_m_s - climb_m_s) / 600, -0.3, 0.6))


def steer(pitch: float, yaw: float) -> m.Command:
    return m.CommandSteer(kind="steer", pitch=pitch, yaw=yaw, roll=0)


def stick(vessel: m.Vessel) -> m.Command:
    """With stability assist on, the stick asks for a rate of turn."""
    up = np.array(vessel["position_m"]) / np.linalg.norm(vessel["position_m"])
    pitch = wanted_pitch(vessel, float(up @ vessel["velocity_m_s"]))
    aim = np.sin(pitch) * up + np.cos(pitch) * np.cross(vessel["north"], up)
    axis, scalar = -np.array(vessel["attitude"][:3]), vessel["attitude"][3]
    right, _, top = aim + 2 * np.cross(axis, np.cross(axis, aim) + scalar * aim)
    return steer(float(np.clip(6 * top, -1, 1)), float(np.clip(6 * right, -1, 1)))


class Autopilot(Core):
    hears = (m.WORLD,)
    says = (m.COMMAND,)

    def step(self, tick: int, inbox: Inbox, outbox: Outbox) -> None:
        world = inbox.last(m.WORLD) if tick % TICKS_PER_DECISION == 0 and not self.state.get("done") else None
        if world is None:
            return
        vessel = world["vessels"][0]
        if vessel["situation"] == "orbiting":
            print(f"In orbit after {world['elapsed_s']:.0f} s")
            self.state["done"] = True
            outbox.send(m.COMMAND, m.CommandThrottle(kind="throttle", level=0))
            outbox.send(m.COMMAND, steer(0, 0))
            return
        if vessel["full_thrust_n"] == 0 and vessel["stages_left"] > 1:
            outbox.send(m.COMMAND, m.CommandThrottle(kind="throttle", level=1))
            outbox.send(m.COMMAND, m.CommandStage(kind="stage"))
        outbox.send(m.COMMAND, stick(vessel))


if __name__ == "__main__":
    serve(Autopilot)
