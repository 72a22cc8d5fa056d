-- Goes to the target and stays there: it has the planner devise both burns, and the vessel fly them.
-- It acts only on events, so it does the same at any warp.

local time = require("lib.time")

-- Its alarm, which lets go of the controls, is never meant to ring.
local NEVER_S = 3e10
-- Warp ends this long before a burn, so that its start is seen.
local RUN_UP_S = 3

---@param flight Flight
local function wake_soon(flight)
    game.send({ kind = "alarm", time = time.plus(flight.time, 0.1) })
end

-- Adds a burn to the plan, or gives the controls back and says why.
---@param aim Aim
---@return boolean
local function add_burn(aim)
    local advice, reason = game.devise(aim)
    if advice then
        game.send({ kind = "plan", burns = advice.burns })
    else
        game.fail("Autopilot off. " .. reason)
    end
    return advice ~= nil
end

---@param flight Flight
---@param kind string
---@return Happening?
local function happened(flight, kind)
    for _, event in ipairs(flight.events) do
        if event.vessel == flight.vessel.id and event.what.kind == kind then
            return event.what
        end
    end
end

---@type table<string, Phase>
local phases = {}

-- A mission may be about to name the target.
function phases.start(flight)
    game.say("Planning")
    wake_soon(flight)
    return "depart"
end

function phases.depart(flight)
    if not happened(flight, "alarm") then
        return
    end
    wake_soon(flight)
    if #flight.guidance.orders.burns > 0 then
        return "arm"
    end
    return add_burn({ kind = "intercept" }) and "arrive" or nil
end

function phases.arrive(flight)
    if not happened(flight, "alarm") then
        return
    end
    wake_soon(flight)
    local target = flight.guidance.orders.target
    local is_vessel = target and target.kind == "vessel"
    return add_burn(is_vessel and { kind = "match_speed" } or { kind = "circularise", at = "periapsis" }) and "arm"
        or nil
end

function phases.arm(flight)
    if happened(flight, "alarm") then
        game.send({ kind = "arm", on = true })
        wake_soon(flight)
        return "fly"
    end
end

function phases.fly(flight)
    local burn, ended = flight.guidance.next_burn, happened(flight, "burn_ended")
    if #flight.events == 0 then
        return
    elseif ended and (ended.left_m_s or 0) > 0 then
        return game.fail("Autopilot off: the burn fell short")
    elseif not (burn and flight.guidance.orders.armed) then
        return game.succeed("Autopilot off: the plan is flown")
    end
    local is_burning = flight.vessel.thrust_n > 0
    local run_up = time.plus(burn.ignition, -RUN_UP_S)
    game.say(is_burning and "Burning" or "Coasting to the next burn")
    game.send({ kind = "alarm", time = time.plus(flight.time, NEVER_S) })
    game.send({ kind = "warp_to", time = is_burning and time.plus(flight.time, burn.length_s) or run_up })
end

---@type PhasedScript
return { first = "start", phases = phases }
