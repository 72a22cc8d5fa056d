-- From the ground to an orbit that clears the air. It coaches the player on the way.
-- An action in braces is shown as the key that does it.

local pilot = require("lib.pilot")
local vector = require("lib.vector")

---@param flight Flight
---@return string
local function advice(flight)
    local vessel, body = flight.vessel, flight.body
    local orbit = vessel.orbit
    local apoapsis_m = (orbit.apoapsis_m or math.huge) - body.radius_m
    local enough_m = body.air_top_m * 1.2 + 2e3
    if vessel.situation == "orbiting" then
        return "You have made it. Cut the engine with {throttle_cut}."
    elseif vessel.full_thrust_n == 0 then
        return vessel.stages_left > 1 and "That stage is empty. Press {stage} to drop it and light the next."
            or "The tanks are dry. Press {pause} to try again."
    elseif vessel.thrust_n == 0 and apoapsis_m < enough_m then
        return "The engine is throttled down. {throttle_full} gives full thrust."
    elseif vessel.altitude_m < 25e3 and vector.dot(vessel.surface_velocity_m_s, vessel.position_m) < 0 then
        return "You are falling. Point the nose up, or press {rewind} to go back ten seconds."
    elseif vessel.altitude_m < 25e3 and vessel.full_thrust_n < 9.81 * vessel.mass_kg then
        return "This stage is too weak to climb down here. Press {rewind} to go back ten seconds."
    elseif apoapsis_m > enough_m and pilot.slack_s(vessel, body) > 15 then
        return ("High enough. Cut the engine with {throttle_cut}, point at the horizon, and coast for %.0f s more.")
            :format(pilot.slack_s(vessel, body) // 5 * 5)
    elseif apoapsis_m > enough_m then
        return "High enough. Now go fast: burn at the horizon until periapsis passes "
            .. ("%.0f km. If you start to fall, aim a little higher."):format(body.air_top_m / 1e3)
    elseif vector.length(vessel.surface_velocity_m_s) < 60 and vessel.altitude_m < 2000 then
        return "Climb straight up for now."
    elseif vessel.altitude_m < 25e3 then
        return "Lean east with taps of {yaw_right}: aim for 60° of pitch by 10 km, and 45° by 25 km."
    end
    return ("Keep leaning east, to about 30° of pitch, until apoapsis passes %.0f km."):format(enough_m / 1e3)
end

---@type table<string, Phase>
local phases = {}

function phases.pad(flight)
    local vessel = flight.vessel
    if vessel.situation ~= "landed" and vessel.situation ~= "splashed" then
        return "ascent"
    elseif vessel.full_thrust_n > 0 then
        game.say("The engines are lit. Lifting off takes nearly full throttle: {throttle_full}.")
    elseif vessel.controls.throttle == 0 then
        game.say("Press {throttle_full} for full throttle, then {stage} to light the engines. "
            .. "Or press {autopilot}, and the autopilot will show you how.")
    else
        game.say("Press {stage} to light the engines.")
    end
end

function phases.ascent(flight, state)
    local vessel = flight.vessel
    state.vessel = state.vessel or vessel.id
    if vessel.id ~= state.vessel then
        game.say("This is not the mission's vessel. Go back with {next_vessel}.")
    elseif vessel.situation == "destroyed" then
        game.fail("The rocket was lost.")
    elseif vessel.situation == "landed" or vessel.situation == "splashed" then
        return "pad"
    elseif vessel.situation == "orbiting" and vessel.thrust_n == 0 then
        local orbit, radius_m = vessel.orbit, flight.body.radius_m
        local low_km, high_km = (orbit.periapsis_m - radius_m) / 1e3, ((orbit.apoapsis_m or 0) - radius_m) / 1e3
        game.succeed(("You are in orbit, %.0f by %.0f km. See it with {map}, and speed time up with {warp_up}.")
            :format(low_km, high_km))
    else
        game.say(advice(flight))
    end
end

---@type PhasedScript
return { title = "Reach orbit", autopilot = "ascent", first = "pad", phases = phases }
