-- The flight scene, with its map. `update` acts on the keys and places the camera, and `draw` shows the instruments.

local bearings = require("scenes.flight.bearings")
local cameras = require("scenes.flight.cameras")
local controls = require("scenes.flight.controls")
local fields = require("scenes.flight.fields")
local guidance = require("scenes.flight.guidance")
local help = require("scenes.flight.help")
local instruments = require("scenes.flight.instruments")
local map = require("scenes.map")
local menu = require("scenes.flight.menu")
local messages = require("scenes.flight.messages")
local orbit = require("scenes.flight.orbit")
local planner = require("scenes.map.planner")
local services = require("scenes.flight.services")
local viewer = require("scenes.flight.viewer")
local stages = require("scenes.flight.stages")

-- All that the scene remembers. It survives a restart of the service.
---@class FlightState
---@field map? MapState While it is open.
---@field closed_map? MapState
---@field typing? Typing
---@field hint? {x: number, y: number, text: string}
---@field ended_s? number When the mission was first seen to have succeeded.
---@field reference? Reference What the navball measures against. Without one it picks.
---@field chase? boolean
---@field views? table<string, View>
---@field length_m? number The vessel's, eased.
---@field hidden? boolean
---@field help? boolean Until the player chooses, it shows on the ground only.
---@field fine? boolean
---@field stick? number[] The steering that was last sent.
---@field throttle? number While a throttle key is down.
---@field warp? {factor: number, at_s: number} What the player last asked for.
---@field services? boolean
---@field choice? integer The line of a menu that the keys are on.
---@field viewer? ViewerState
---@field load_held_s? number
---@field messages? {text: string, left_s: number}[]

local scene = {}

---@param frame Frame
---@param state FlightState
---@return Shot
function scene.update(frame, state)
    fields.update(frame, state)
    messages.update(frame, state)
    planner.update(frame, state)
    bearings.update(frame, state)
    menu.update(frame, state)
    viewer.update(frame, state)
    controls.update(frame, state)
    return cameras.update(frame, state)
end

---@param frame Frame
---@param state FlightState
function scene.draw(frame, state)
    local height = frame.height
    if not state.hidden then
        viewer.draw(frame, state)
        instruments.draw(frame, state)
        orbit.draw(frame, state)
        if not (state.map and guidance.is_aloft(frame.vessel)) then
            stages.draw(frame)
        end
        if not help.is_open(frame, state) then
            guidance.draw(frame)
        end
        help.draw(frame, state)
        map.draw_panels(frame, state)
        services.draw(frame, state)
        messages.draw(frame, state)
    end
    frame.height = height
    menu.draw(frame, state)
    if state.map and not state.hidden then
        map.draw_sky(frame, state.map)
    end
    fields.draw_hint(state)
end

return scene
