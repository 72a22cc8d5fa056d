-- Flies east from the ground, or from wherever the player left off, to a low circular orbit.

local clamp = require("lib.scalar").clamp
local pilot = require("lib.pilot")
local vector = require("lib.vector")

local COUNTDOWN_S = 3
-- The orbit is this far above the air, or above an airless surface.
local CLEARANCE_M = 60e3
-- The turn starts at this airspeed, and has reached this angle from the vertical at the second.
local TURN_FROM_M_S, TURN_TO_M_S, TURN = 45, 1900, math.rad(63)
-- Dynamic pressure times angle of attack, in Pa rad, is kept below this.
local SIDE_LOAD = 2500
-- Air thinner than this no longer limits the steering.
local THIN_PA = 150
local HARDEST_M_S2 = 4 * 9.81
local STAGE_DELAY_S = 1.5

---@param body Body
---@return number
local function target_radius(body)
    return body.radius_m + body.air_top_m + CLEARANCE_M
end

-- Fires the next stage a moment after the engines have died. A last stage only frees the payload, and is left.
---@param flight Flight
---@param state table
---@return boolean able Whether there is still thrust to be had.
local function keep_burning(flight, state)
    local vessel = flight.vessel
    if vessel.full_thrust_n > 0 then
        state.dead_since_s = nil
        return true
    end
    state.dead_since_s = state.dead_since_s or flight.elapsed_s
    if flight.elapsed_s - state.dead_since_s < STAGE_DELAY_S then
        return true
    elseif vessel.stages_left <= 1 then
        game.fail("Autopilot off: there are no engines left")
        return false
    end
    game.send({ kind = "stage" })
    state.dead_since_s = nil
    return true
end

---@param vessel Vessel
---@return number
local function gentle_throttle(vessel)
    return math.min(1, HARDEST_M_S2 * vessel.mass_kg / math.max(vessel.full_thrust_n, 1))
end

---@type table<string, Phase>
local phases = {}

function phases.countdown(flight, state)
    local vessel = flight.vessel
    if vessel.situation == "destroyed" then
        return game.fail("Autopilot off: there is nothing left to fly")
    elseif vessel.situation == "orbiting" or vessel.situation == "escaping" then
        return game.succeed("Autopilot off: you are already in orbit")
    end
    state.liftoff_s = state.liftoff_s or flight.elapsed_s + COUNTDOWN_S
    local left = state.liftoff_s - flight.elapsed_s
    if vessel.situation ~= "flying" and vessel.thrust_n == 0 and left > 0 then
        return game.say(("Ignition in %d"):format(math.ceil(left)))
    end
    game.send({ kind = "assist", on = false })
    pilot.throttle(vessel, 1)
    if vessel.full_thrust_n == 0 and vessel.situation ~= "flying" then
        game.send({ kind = "stage" })
    end
    return "climb"
end

-- Leans over by airspeed, never far from the airflow.
function phases.climb(flight, state)
    local vessel = flight.vessel
    if vessel.pressure_pa < THIN_PA and vessel.altitude_m > vessel.ground_m + 1000 then
        return "insert"
    elseif not keep_burning(flight, state) then
        return
    end
    local up, airflow = vector.unit(vessel.position_m), vessel.surface_velocity_m_s
    local speed = vector.length(airflow)
    local lean = TURN * math.pow(clamp((speed - TURN_FROM_M_S) / (TURN_TO_M_S - TURN_FROM_M_S), 0, 1), 0.55)
    local wanted = vector.mix(up, math.cos(lean), vector.cross(vessel.north, up), math.sin(lean))
    if vector.dot(airflow, up) > TURN_FROM_M_S then
        local off = vector.mix(wanted, 1, airflow, -1 / speed)
        local allowed = SIDE_LOAD / math.max(vessel.dynamic_pressure_pa, 1)
        wanted = vector.mix(airflow, 1 / speed, off, math.min(1, allowed / math.max(vector.length(off), 1e-9)))
    end
    pilot.point(vessel, wanted)
    pilot.throttle(vessel, gentle_throttle(vessel))
    game.say(speed < TURN_FROM_M_S and "Climbing" or "Leaning east")
end

-- Chooses the climb that reaches the orbit's height, level, just as the orbit's speed is reached.
function phases.insert(flight, state)
    local vessel, body = flight.vessel, flight.body
    local position, velocity = vessel.position_m, vessel.velocity_m_s
    local radius, up = vector.length(position), vector.unit(position)
    local climb = vector.dot(velocity, up)
    local level = vector.mix(velocity, 1, up, -climb)
    local speed = vector.length(level)
    local missing = math.sqrt(body.gm_m3_s2 / radius) - speed
    if missing < 0.5 and vessel.situation == "orbiting" then
        pilot.throttle(vessel, 0)
        return game.succeed("Autopilot off: you have the controls")
    elseif not keep_burning(flight, state) then
        return
    end

    local throttle = gentle_throttle(vessel)
    local thrust = vessel.full_thrust_n * throttle / vessel.mass_kg
    if thrust > 0 then
        -- The rocket equation gives the time to go, but the last of it is flown no harder than the limit.
        local exhaust = vessel.full_thrust_n / vessel.full_flow_kg_s
        local needed = math.max(missing, 0)
        local to_go = math.max(exhaust / thrust * (1 - math.exp(-needed / exhaust)), needed / HARDEST_M_S2)
        -- Near the end a height error can no longer be mended, and only the climb is stopped.
        local rise = -climb / math.max(to_go, 3)
        if to_go > 15 then
            rise = (6 * (target_radius(body) - radius) / to_go - 4 * climb) / to_go
        end
        state.sine = clamp((rise + (body.gm_m3_s2 / radius - speed * speed) / radius) / thrust, -0.45, 0.7)
        throttle = math.min(throttle, math.max(0.05, throttle * missing / thrust))
    end
    local sine = state.sine or climb / vector.length(velocity)
    local ahead = speed > 100 and vector.unit(level) or vector.cross(vessel.north, up)
    pilot.point(vessel, vector.mix(up, sine, ahead, math.sqrt(1 - sine * sine)))
    pilot.throttle(vessel, throttle)
    game.say("Gaining orbital speed")
end

---@type PhasedScript
return { first = "countdown", phases = phases }
