---@meta
-- What scripts are given, for editors and type checkers. This file is never run.

---@alias Vector [number, number, number]
---@alias Quaternion [number, number, number, number] x, y, z and w.
---@alias Time integer Microseconds from J2000.
---@alias Situation "landed"|"splashed"|"flying"|"orbiting"|"escaping"|"destroyed"

---@class Orbit
---@field periapsis_m number From the body's centre.
---@field apoapsis_m? number Absent when unbound, as are the period and the time to it.
---@field eccentricity number
---@field inclination_deg number
---@field period_s? number
---@field time_to_apoapsis_s? number
---@field time_to_periapsis_s number Negative once an unbound orbit has passed it.
---@field semi_major_axis_m? number Negative for a hyperbola, and absent for a parabola.
---@field node_deg number
---@field argument_of_periapsis_deg number
---@field true_anomaly_deg number

---@class Controls
---@field pitch number
---@field yaw number
---@field roll number
---@field throttle number
---@field assist boolean

-- Vectors are in inertial axes from the body's centre, except where the vessel's are named:
-- x to the pilot's right, y to the nose, z over the pilot's head.
---@class Vessel
---@field id integer
---@field name string
---@field body string
---@field situation Situation
---@field parts integer
---@field mass_kg number
---@field position_m Vector
---@field velocity_m_s Vector
---@field surface_velocity_m_s Vector
---@field attitude Quaternion From the vessel's axes to inertial ones.
---@field angular_velocity_rad_s Vector In the vessel's axes.
---@field authority_rad_s2 Vector What full steering gives about each of the vessel's axes.
---@field north Vector
---@field latitude_deg number
---@field longitude_deg number
---@field altitude_m number
---@field ground_m number
---@field orbit Orbit
---@field coast? table Present while the vessel is on rails.
---@field controls Controls
---@field thrust_n number
---@field full_thrust_n number
---@field full_flow_kg_s number
---@field stages_left integer
---@field pressure_pa number
---@field dynamic_pressure_pa number
---@field mach number
---@field load_g number

---@class Body
---@field name string
---@field title string
---@field parent? string
---@field colour? string
---@field gm_m3_s2 number
---@field radius_m number
---@field air_top_m number

-- `Happening` in the message reference lists the kinds.
---@class Happening
---@field kind string
---@field body? string
---@field other? string|integer
---@field left_m_s? number
---@field part? string
---@field speed_m_s? number

---@class Event
---@field vessel integer
---@field what Happening

-- `Command` in the message reference lists the kinds.
---@class Command
---@field kind string
---@field pitch? number
---@field yaw? number
---@field roll? number
---@field level? number
---@field on? boolean
---@field vessel? integer
---@field factor? number
---@field watchful? boolean
---@field time? Time
---@field burns? Burn[]
---@field target? Target
---@field bearing? Bearing
---@field reference? Reference
---@field inclination_deg? number

-- What a phase of a mission or an autopilot sees.
---@class Flight
---@field vessel Vessel
---@field guidance Guidance
---@field body Body
---@field time Time
---@field elapsed_s number
---@field events Event[]

---@alias Phase fun(flight: Flight, state: table): string? It may name the next phase.

---@class PhasedScript
---@field title? string
---@field autopilot? string For a mission: the script in `autopilots/` that can fly it.
---@field first string
---@field phases table<string, Phase>

-- `Errand` in the message reference lists the kinds.
---@class Errand
---@field kind string
---@field name? string
---@field action? string
---@field speed? number
---@field elapsed_s? number
---@field ticks? integer

---@class Game
---@field send fun(command: Command)
---@field say fun(text: string) Missions and autopilots: sets the line that tells what is going on.
---@field notice fun(text: string) Missions and autopilots: shows a message for a few seconds.
---@field succeed fun(text: string) Ends a mission, or has an autopilot give the controls back.
---@field fail fun(text: string)
---@field ask fun(errand: Errand) Scenes only.
---@field devise fun(aim: Aim, target?: Target): Advice?, string? In a scene it returns nothing: see `Frame.advice`.
---@field predict fun(until_time?: Time): Forecast?, string? Not in a scene. The path through the planned burns.
game = {}

-- Use this and not `^`, whose last digit depends on the computer.
---@param x number
---@param power number
---@return number
function math.pow(x, power) end
