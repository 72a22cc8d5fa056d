-- The figures along the top, the navball with the throttle, and the orbit.

local controls = require("scenes.flight.controls")
local format = require("lib.format")
local navball = require("scenes.flight.navball")
local theme = require("lib.theme")
local vector = require("lib.vector")

local BALL_RADIUS = 74

local instruments = {}

-- Speed is shown over the ground while low, and among the stars once the air no longer matters.
---@param frame Frame
---@return string, Vector
local function motion(frame)
    local vessel = frame.vessel
    if vessel.altitude_m > math.max(frame.body.air_top_m * 0.4, 20e3) then
        return "ORBITAL SPEED", vessel.velocity_m_s
    end
    return "SURFACE SPEED", vessel.surface_velocity_m_s
end

---@param frame Frame
local function draw_top(frame)
    local vessel, middle, y = frame.vessel, frame.width / 2, theme.margin
    local label, velocity = motion(frame)
    theme.card(middle - 245, y, 490, 58)
    theme.reading(middle - 165, y + 15, label, format.speed(vector.length(velocity)), 20, "centre")
    theme.reading(middle, y + 14, "ALTITUDE", format.distance(vessel.altitude_m), 25, "centre")
    local climb = vector.dot(vessel.velocity_m_s, vector.unit(vessel.position_m))
    theme.reading(middle + 165, y + 15, "CLIMB", format.speed(climb), 20, "centre")

    local right = frame.width - theme.margin
    local warp = frame.pace.warp > 0 and frame.pace.warp or frame.pace.wanted_warp
    theme.card(right - 216, y, 216, 58)
    theme.reading(right - 202, y + 15, "FLIGHT TIME", format.duration(frame.world.elapsed_s), 17, "left")
    -- While anything is in the air or turning, every step must be flown, and no machine keeps up with this much.
    local factor = warp < 1 and ("%.2g×"):format(warp) or format.whole(warp) .. "×"
    local is_held = warp >= 1000 and frame.pace.span_s < 0.02
    theme.reading(right - 14, y + 15, is_held and "WARP, HELD BACK" or "WARP", factor,
        warp < 1e5 and 17 or 12, "right", warp > 1 and theme.warm or theme.dim)
end

---@param frame Frame
---@param state FlightState
local function draw_attitude(frame, state)
    local vessel = frame.vessel
    -- To one side, since the middle is where the flame is.
    local x, y = frame.width - theme.margin - BALL_RADIUS - 122, frame.height - theme.margin - BALL_RADIUS - 6
    local left, right, top = x - BALL_RADIUS - 122, x + BALL_RADIUS + 14, frame.height - theme.margin - 104
    local heading, pitch = navball.draw(x, y, BALL_RADIUS, vessel, select(2, motion(frame)))

    local throttle = vessel.controls.throttle
    theme.card(left, top, 108, 104)
    ui.rect(left + 86, top + 10, 12, 84, theme.track, 3)
    ui.rect(left + 86, top + 94 - 84 * throttle, 12, 84 * throttle, theme.warm, 3)
    theme.reading(left + 12, top + 17, "THROTTLE", ("%.0f%%"):format(100 * throttle), 17, "left")
    theme.reading(left + 12, top + 63, "LOAD", ("%.1f g"):format(vessel.load_g), 17, "left")

    theme.card(right, top, 108, 104)
    theme.reading(right + 10, top + 14, "PITCH", ("%d°"):format(math.floor(pitch + 0.5)), 14, "left")
    theme.reading(right + 98, top + 14, "HDG", ("%03d°"):format(math.floor(heading + 0.5) % 360), 14, "right")
    if theme.button(right + 8, top + 46, 92, 23, "STABILITY", vessel.controls.assist) then
        controls.press(frame, state, "assist")
    end
    if theme.button(right + 8, top + 73, 92, 23, "AUTOPILOT", frame.world.autopilot) then
        controls.press(frame, state, "autopilot")
    end
end

---@param frame Frame
local function draw_orbit(frame)
    local vessel, body = frame.vessel, frame.body
    local orbit, situation = vessel.orbit, vessel.situation
    local x, y, width = theme.margin + 258, frame.height - theme.margin - 126, 172
    local is_aloft = situation == "flying" or situation == "orbiting" or situation == "escaping"
    local periapsis_m = orbit.periapsis_m - body.radius_m
    theme.card(x, y, 200, 126)
    local colour = situation == "orbiting" and theme.good or situation == "destroyed" and theme.bad or theme.accent
    ui.text(x + 14, y + 19, (situation .. " · " .. body.title):upper(), 12, colour, { bold = true })
    local apoapsis = is_aloft and orbit.apoapsis_m and format.distance(orbit.apoapsis_m - body.radius_m)
    -- On the way down from a hop, the next apoapsis lies beyond the ground.
    local will_reach = situation == "orbiting" or vector.dot(vessel.velocity_m_s, vessel.position_m) > 0
    local wait = is_aloft and will_reach and orbit.time_to_apoapsis_s and format.duration(orbit.time_to_apoapsis_s)
    theme.row(x + 14, y + 43, width, "Apoapsis", apoapsis or "–")
    theme.row(x + 14, y + 64, width, "Time to it", wait or "–")
    theme.row(x + 14, y + 85, width, "Periapsis", is_aloft and format.distance(periapsis_m) or "–",
        is_aloft and periapsis_m < body.air_top_m and theme.warm or nil)
    theme.row(x + 14, y + 106, width, "Inclination", is_aloft and ("%.1f°"):format(orbit.inclination_deg) or "–")
end

---@param frame Frame
---@param state FlightState
function instruments.draw(frame, state)
    draw_top(frame)
    draw_attitude(frame, state)
    draw_orbit(frame)
end

return instruments
