---@meta
-- What scenes are given, for editors and type checkers. This file is never run.

---@class Input
---@field pressed string[] Actions, in order.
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

---@class Pin
---@field kind "body"|"active"|"vessel"|"apoapsis"|"periapsis"|"impact"
---@field name string
---@field at [number, number] From 0 to 1, across and down.
---@field hidden boolean
---@field size number A body's radius, as a share of the picture's height.
---@field altitude_m? number
---@field in_s? number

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

---@class Frame
---@field now_s number
---@field dt_s number
---@field input Input
---@field world {elapsed_s: number, autopilot: boolean}
---@field vessel Vessel
---@field vessel_length_m number
---@field vessels {id: integer, name: string, situation: Situation}[]
---@field body Body
---@field bodies Body[]
---@field pace {span_s: number, warp: number, wanted_warp: number, paused: boolean}
---@field mission {title: string, text: string, outcome: "running"|"success"|"failure", autopilot: string}
---@field stages Stage[]
---@field settings {keys: table<string, string[]>}
---@field alert? {title: string, text: string, choices: Choice[]}
---@field services? {services: ServiceReport[]}
---@field playback? Playback In the replay viewer only, as are `overview` and `traffic`.
---@field overview? {markers: {elapsed_s: number, label: string}[], plots: {field: string, values: number[]}[]}
---@field traffic? {messages: {title: string, lines: string[]}[]}
---@field events Event[]
---@field notices string[]
---@field width number In `draw` only, as are `height` and `pins`.
---@field height number
---@field pins Pin[]

-- What `update` returns: where the camera is.
---@class Shot
---@field focus? string A body. Without one it is the active vessel.
---@field axes "horizon"|"vessel"|"stars"
---@field heading_deg number
---@field pitch_deg number
---@field distance_m number
---@field shift_m? Vector Moves the focus east, north and up.
---@field field_deg number
---@field path? {colour: string, width: number}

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
ui = {}
