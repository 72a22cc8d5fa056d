-- Turns the player's keys into commands.

local clamp = require("lib.scalar").clamp
local help = require("scenes.flight.help")
local messages = require("scenes.flight.messages")

---@type number[]
local WARPS = { 1, 2, 4, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7 }
local FASTEST_ACTIVE_WARP = 4
local THROTTLE_PER_S = 0.7
local FINE = 0.25
-- Loading throws the flight away, so its key must be held.
local LOAD_HOLD_S = 0.7
local AUTOPILOT_IS_FLYING = "The autopilot is flying. Press {autopilot} to take over"

---@type table<string, boolean?>
local IN_A_REPLAY = { services = true, hide_interface = true, help = true, screenshot = true }

local controls = {}

---@param frame Frame
---@param state FlightState
---@param step integer
local function change_warp(frame, state, step)
    -- Presses can come faster than the answer, so for a moment the count goes on from what was last asked for.
    local asked = state.warp
    local from, index = asked and frame.now_s - asked.at_s < 0.5 and asked.factor or frame.pace.warp, 1
    for place, warp in ipairs(WARPS) do
        index = warp <= from and place or index
    end
    local factor = WARPS[math.max(1, math.min(index + step, #WARPS))] or 1
    local vessel = frame.vessel
    local is_active = not vessel.coast and (vessel.thrust_n > 0 or vessel.situation == "flying")
    if factor > FASTEST_ACTIVE_WARP and is_active then
        return messages.add(frame, state, "Faster warp needs the engines off and no air around you")
    end
    state.warp = { factor = factor, at_s = frame.now_s }
    game.send({ kind = "warp", factor = factor, watchful = true })
end

---@param frame Frame
---@param state FlightState
---@param step integer
local function switch_vessel(frame, state, step)
    local count = #frame.vessels
    for distance = 1, count - 1 do
        for _, other in ipairs(frame.vessels) do
            if other.id == (frame.vessel.id + step * distance) % count and other.situation ~= "destroyed" then
                game.send({ kind = "switch", vessel = other.id })
                return messages.add(frame, state, other.name)
            end
        end
    end
    messages.add(frame, state, "There is no other vessel")
end

---@alias Action fun(frame: Frame, state: FlightState)

-- What moves the vessel's own controls, which the autopilot may be holding.
---@type table<string, Action?>
local flying = {}

---@param frame Frame
---@param state FlightState
local function check_engines(frame, state)
    local vessel = frame.vessel
    if vessel.full_thrust_n == 0 and vessel.stages_left > 0 and vessel.situation ~= "landed" then
        messages.add(frame, state, "No engine is lit. {stage} fires the next stage")
    end
end

flying.throttle_up = check_engines

function flying.throttle_full(frame, state)
    check_engines(frame, state)
    game.send({ kind = "throttle", level = 1 })
end

function flying.throttle_cut()
    game.send({ kind = "throttle", level = 0 })
end

function flying.stage()
    game.send({ kind = "stage" })
end

function flying.assist(frame)
    game.send({ kind = "assist", on = not frame.vessel.controls.assist })
end

---@type table<string, Action?>
local actions = {}

function actions.rewind()
    game.ask({ kind = "rewind" })
end

function actions.services(_, state)
    state.services = not state.services
end

function actions.autopilot(frame, state)
    if frame.vessel.situation == "destroyed" then
        return
    end
    game.send({ kind = "autopilot", on = not frame.world.autopilot })
    messages.add(frame, state, frame.world.autopilot and "You have the controls" or "The autopilot has the controls")
end

function actions.fine(frame, state)
    state.fine = not state.fine
    messages.add(frame, state, state.fine and "Fine steering" or "Full steering")
end

function actions.warp_up(frame, state)
    change_warp(frame, state, 1)
end

function actions.warp_down(frame, state)
    change_warp(frame, state, -1)
end

function actions.warp_off(_, state)
    state.warp = nil
    game.send({ kind = "warp", factor = 1 })
end

function actions.next_vessel(frame, state)
    switch_vessel(frame, state, 1)
end

function actions.previous_vessel(frame, state)
    switch_vessel(frame, state, -1)
end

function actions.pause(frame)
    game.send({ kind = "pause", on = not frame.pace.paused })
end

function actions.hide_interface(_, state)
    state.hidden = not state.hidden
end

function actions.help(frame, state)
    state.help = not help.is_open(frame, state)
end

function actions.screenshot()
    game.ask({ kind = "screenshot" })
end

function actions.quick_save()
    game.ask({ kind = "quick_save" })
end

function actions.quick_load(frame, state)
    state.load_held_s = 0
    messages.add(frame, state, "Hold {quick_load} to load the quick save")
end

-- Does what a key would.
---@param frame Frame
---@param state FlightState
---@param action string
function controls.press(frame, state, action)
    if frame.playback and not IN_A_REPLAY[action] then
        return
    elseif actions[action] then
        actions[action](frame, state)
    elseif flying[action] and frame.world.autopilot then
        messages.add(frame, state, AUTOPILOT_IS_FLYING)
    elseif flying[action] and not frame.pace.paused then
        flying[action](frame, state)
    end
end

---@param frame Frame
---@param more string
---@param less string
---@return number
function controls.axis(frame, more, less)
    local held = frame.input.held
    return (held[more] and 1 or 0) - (held[less] and 1 or 0)
end

---@param frame Frame
---@param state FlightState
local function fly(frame, state)
    local reach = state.fine and FINE or 1
    local pitch = controls.axis(frame, "pitch_up", "pitch_down") * reach
    local yaw = controls.axis(frame, "yaw_right", "yaw_left") * reach
    local roll = controls.axis(frame, "roll_right", "roll_left") * reach
    local push = controls.axis(frame, "throttle_up", "throttle_down")
    if frame.world.autopilot then
        if pitch ~= 0 or yaw ~= 0 or roll ~= 0 or push ~= 0 then
            messages.add(frame, state, AUTOPILOT_IS_FLYING)
        end
        state.stick, state.throttle = nil, nil
        return
    end
    local sent = state.stick or { 0, 0, 0 }
    if pitch ~= sent[1] or yaw ~= sent[2] or roll ~= sent[3] then
        game.send({ kind = "steer", pitch = pitch, yaw = yaw, roll = roll })
        state.stick = { pitch, yaw, roll }
    end
    -- The level is counted here while the key is down, because the vessel's own lags a tick or two behind.
    if push ~= 0 and not frame.pace.paused then
        local from = state.throttle or frame.vessel.controls.throttle
        state.throttle = clamp(from + push * THROTTLE_PER_S * frame.dt_s, 0, 1)
        game.send({ kind = "throttle", level = state.throttle })
    else
        state.throttle = nil
    end
end

---@param frame Frame
---@param state FlightState
function controls.update(frame, state)
    for _, action in ipairs(frame.input.pressed) do
        controls.press(frame, state, action)
    end
    if frame.playback then
        return
    end
    fly(frame, state)
    -- The flight may have ended the warp, and the next press must not go on from what it was.
    state.warp = #frame.events == 0 and state.warp or nil
    state.load_held_s = frame.input.held.quick_load and state.load_held_s and state.load_held_s + frame.dt_s or nil
    if (state.load_held_s or 0) > LOAD_HOLD_S then
        game.ask({ kind = "quick_load" })
        state.load_held_s, state.messages = nil, nil
    end
end

return controls
