---@meta
-- What scenes are given, for editors and type checkers. This file is never run.

---@class Input
---@field pressed string[] Actions, in order.
---@field keys string[] The keys themselves, in order.
---@field held table<string, boolean>
---@field drag [number, number] Pixels, across and down.
---@field wheel number

---@class Stage
---@field number? integer Absent for the engines that are already lit.
---@field title string
---@field start_mass_kg number
---@field propellant_kg number
---@field capacity_kg number
---@field vacuum_thrust_n number
---@field sea_level_thrust_n number
---@field delta_v_m_s number
---@field burn_s number

-- A body, a vessel, a mark on a path (by its kind in the message reference), a burn, or the point of a path that the
-- pointer is on.
---@class Pin
---@field kind string "body", "active", "vessel", "burn", "path", or a mark's.
---@field name string
---@field at [number, number] From 0 to 1, across and down. Behind the eye it is far off the screen.
---@field hidden boolean Whether a body is in the way.
---@field size number A body's radius, as a share of the picture's height.
---@field body? string
---@field vessel? integer
---@field time? Time
---@field in_s? number
---@field altitude_m? number
---@field speed_m_s? number
---@field angle_deg? number
---@field ghost? Pin Where what is met will then be.
---@field index? integer A burn's place in the plan. For a mark on the planned path, the burns before it.
---@field length_s? number
---@field short_m_s? number What a burn falls short by.
---@field is_low boolean Whether a burn is in air or near the ground.
---@field axes? [number, number][] Prograde, normal and radial, across and down.
---@field motion? [number, number] In shares of the picture's height each second.

---@class Pointer
---@field x number
---@field y number
---@field down boolean
---@field pressed? [number, number] Where the button went down, if it has since the last frame.
---@field released? [number, number] Likewise where it came up.
---@field clicked boolean
---@field taken boolean Whether it is on a button, or on anything that has been covered so far.

---@class Choice
---@field label string
---@field errand Errand

---@class ServiceReport
---@field name string
---@field role string
---@field state "running"|"starting"|"down"
---@field outside? string
---@field step_s number
---@field queued integer
---@field heard_per_s number
---@field said_per_s number
---@field restarts integer
---@field is_built_in boolean

---@class Playback
---@field tick integer
---@field elapsed_s number
---@field start_s number
---@field end_s number
---@field speed number 0 when paused.
---@field inexact? string

---@class Frame: Flight
---@field now_s number
---@field dt_s number
---@field input Input
---@field world {elapsed_s: number, autopilot: boolean}
---@field vessel_length_m number
---@field vessels {id: integer, name: string, situation: Situation, body: string}[]
---@field bodies Body[]
---@field spheres_m table<string, number> The radius of each body's sphere of influence.
---@field plane [Vector, Vector, Vector] East, north and up of the plane that the system turns in.
---@field advising boolean Whether the planner is at work on `game.devise`.
---@field advice? {burns: Burn[]?, refusal: string?} In the one frame in which it answers.
---@field charted? Advice Its last answer with a porkchop plot.
---@field pace {span_s: number, warp: number, wanted_warp: number, paused: boolean}
---@field mission {title: string, text: string, outcome: "running"|"success"|"failure", autopilot: string}
---@field stages Stage[]
---@field settings {keys: table<string, string[]>}
---@field alert? {title: string, text: string, choices: Choice[]}
---@field services? {services: ServiceReport[]}
---@field playback? Playback In the replay viewer only, as are `overview` and `traffic`.
---@field overview? {markers: {elapsed_s: number, label: string}[], plots: {field: string, values: number[]}[]}
---@field traffic? {messages: {title: string, lines: string[]}[]}
---@field notices string[]
---@field width number In `draw` only, as are `height` and `pins`.
---@field height number
---@field pins Pin[]

-- What `update` returns: where the camera is.
---@class Shot
---@field focus? string A body.
---@field focus_vessel? integer With neither it is the active vessel.
---@field axes "horizon"|"vessel"|"map"
---@field heading_deg number
---@field pitch_deg number
---@field distance_m number
---@field shift_m? Vector Moves the focus east, north and up.
---@field field_deg number
---@field map? MapStyle Draws the paths.

---@class PlotFrame
---@field kind "inertial"|"surface"|"rotating"|"target"
---@field body? string At the origin.
---@field other? string What a rotating frame turns with.

---@class MapStyle
---@field frame PlotFrame
---@field width number
---@field present string
---@field planned string[] After each burn in turn.
---@field burning string
---@field target string

---@class TextStyle
---@field align? "left"|"centre"|"right"
---@field bold? boolean
---@field wrap? number

-- Lengths are points from the top left, and colours `#rrggbb` or `#rrggbbaa`.
---@class Ui
---@field rect fun(x: number, y: number, width: number, height: number, colour: string, radius?: number)
---@field circle fun(x: number, y: number, radius: number, colour: string, line_width?: number)
---@field line fun(points: number[], colour: string, width: number) The points are x, y, x, y and so on.
---@field polygon fun(points: number[], colour: string) It must be convex.
---@field text fun(x: number, y: number, text: string, size: number, colour: string, style?: TextStyle): number, number
---@field button fun(x: number, y: number, width: number, height: number): boolean, boolean Clicked, and hovered.
---@field slider fun(x: number, y: number, width: number, height: number): number? From 0 to 1, while it is held.
---@field cover fun(x: number, y: number, width: number, height: number) Keeps the pointer and labels off an area.
---@field reserve fun(x: number, y: number, width: number, height: number): boolean Takes an area for a label, if free.
---@field beneath fun(on: boolean) While on, what is drawn goes under everything else.
---@field pointer fun(): Pointer
ui = {}

-- Blends a grid of values over a rectangle, row by row from the bottom. They run through the palette from 0 to 1.
---@param x number
---@param y number
---@param width number
---@param height number
---@param columns integer
---@param values number[]
---@param palette string[]
function ui.shades(x, y, width, height, columns, values, palette) end
