-- Flying with the player's controls, for autopilots.

local clamp = require("lib.scalar").clamp
local vector = require("lib.vector")

local pilot = {}

-- Per second: how fast errors of attitude and of rate are taken out. Scripts run 16 times a second, which bounds both.
local ATTITUDE_GAIN, RATE_GAIN = 1.0, 4.0
local FASTEST_TURN = math.rad(12)

-- The stick that turns through an angle about one axis, and can still stop there.
---@param angle number
---@param rate number
---@param authority number
---@return number
local function stick(angle, rate, authority)
    local fastest = math.min(math.sqrt(authority * math.abs(angle)), FASTEST_TURN)
    local wanted = clamp(angle * ATTITUDE_GAIN, -fastest, fastest)
    return clamp((wanted - rate) * RATE_GAIN / math.max(authority, 1e-9), -1, 1)
end

-- Steers the nose towards a direction, and returns the angle that is left.
---@param vessel Vessel
---@param direction Vector
---@return number
function pilot.point(vessel, direction)
    local seen = vector.seen_from(direction, vessel.attitude)
    local aside = math.sqrt(seen[1] * seen[1] + seen[3] * seen[3])
    local angle = math.atan(aside, seen[2])
    local per_unit = angle / math.max(aside, 1e-12)
    local rate, authority = vessel.angular_velocity_rad_s, vessel.authority_rad_s2
    game.send({
        kind = "steer",
        pitch = stick(seen[3] * per_unit, rate[1], authority[1]),
        roll = stick(0, rate[2], authority[2]),
        yaw = -stick(-seen[1] * per_unit, rate[3], authority[3]),
    })
    return angle
end

-- How long a climbing vessel can coast before it must start the burn that makes its orbit round at apoapsis.
---@param vessel Vessel
---@param body Body
---@return number
function pilot.slack_s(vessel, body)
    local orbit = vessel.orbit
    local top_m, is_climbing = orbit.apoapsis_m, vector.dot(vessel.position_m, vessel.velocity_m_s) > 0
    if not (top_m and is_climbing and vessel.full_thrust_n > 0) then
        return 0
    end
    local speed_there = vector.length(vector.cross(vessel.position_m, vessel.velocity_m_s)) / top_m
    local needed = math.sqrt(body.gm_m3_s2 / top_m) - speed_there
    -- An orbit that is nearly round may have its apoapsis anywhere.
    local wait_s = needed > 0.03 * speed_there and orbit.time_to_apoapsis_s or 0
    return wait_s - 0.6 * needed * vessel.mass_kg / vessel.full_thrust_n
end

-- Sends only a change.
---@param vessel Vessel
---@param level number
function pilot.throttle(vessel, level)
    if vessel.controls.throttle ~= level then
        game.send({ kind = "throttle", level = level })
    end
end

return pilot
