-- The map: where the vessel is going, and the planner. Its panels are drawn first, so that the labels can avoid them
-- and a click on one is not also a click on the sky.

local handles = require("scenes.map.handles")
local labels = require("scenes.map.labels")
local picker = require("scenes.map.picker")
local planner = require("scenes.map.planner")
local porkchop = require("scenes.map.porkchop")
local view = require("scenes.map.view")

---@class MapState
---@field view View Its zoom is the logarithm of the distance in metres.
---@field focus? Target Without one it is the vessel's body.
---@field frame? "inertial"|"surface"|"rotating"|"target" Without one the map picks.
---@field burn? integer The one that is being edited.
---@field draft? {burns: Burn[], at_s: number} What was last sent, until the flight has had time to answer.
---@field step? integer
---@field altitude_km? number The periapsis wanted at the target.
---@field drag? Drag
---@field menu? PickMenu
---@field porkchop? string What the open plot is of.

local map = {}

---@param frame Frame
---@param state FlightState
function map.draw_panels(frame, state)
    local own = state.map
    if own then
        view.draw(frame, own)
        if frame.vessel.situation ~= "destroyed" then
            planner.draw(frame, state, own)
            porkchop.draw(frame, own)
        end
    end
end

---@param frame Frame
---@param own MapState
function map.draw_sky(frame, own)
    local pointer = ui.pointer()
    ui.beneath(true)
    local is_held = handles.draw(frame, own, pointer)
    local pin = labels.draw(frame, not (is_held or pointer.taken) and pointer or nil)
    handles.draw_labels(frame, own)
    ui.beneath(false)
    picker.draw(frame, own, not (is_held or pointer.taken) and pointer or nil, pin)
end

return map
