-- The orbit globe: the conic that the vessel is on, round its body, with the equator and the line of nodes.

local theme = require("lib.theme")

-- The eye is this far above the equator, and this far round from the ascending node.
local TILT, TURN = math.rad(20), math.rad(-55)
local STEPS = 56

local globe = {}

---@class Globe
---@field x number
---@field y number
---@field scale number Points to a metre.
---@field radius number The body's, in points.

-- A point by its angle from the node in a plane of some inclination. Also says whether the body hides it.
---@param own Globe
---@param distance number In points.
---@param angle number
---@param inclination number
---@return number, number, boolean
local function place(own, distance, angle, inclination)
    local along, across = distance * math.cos(angle), distance * math.sin(angle)
    local level, north = across * math.cos(inclination), across * math.sin(inclination)
    local right, near = along * math.sin(TURN) + level * math.cos(TURN), along * math.cos(TURN) - level * math.sin(TURN)
    local up, depth = north * math.cos(TILT) - near * math.sin(TILT), near * math.cos(TILT) + north * math.sin(TILT)
    local inside = own.radius * own.radius - right * right - up * up
    return own.x + right, own.y - up, inside > 0 and depth < math.sqrt(inside) - 0.5
end

-- Draws a curve, faintly where it is hidden.
---@param point fun(share: number): number, number, boolean
---@param colour string
---@param width number
local function draw_curve(point, colour, width)
    local points, was_hidden = {}, nil
    for step = 0, STEPS do
        local x, y, hidden = point(step / STEPS)
        points[#points + 1], points[#points + 2] = x, y
        if step > 0 and (hidden ~= was_hidden or step == STEPS) then
            ui.line(points, colour .. (was_hidden and "38" or "ff"), width)
            points = { x, y }
        end
        was_hidden = hidden
    end
end

---@param x number
---@param y number
---@param reach number In points.
---@param vessel Vessel
---@param body Body
function globe.draw(x, y, reach, vessel, body)
    local orbit, distance_m = vessel.orbit, body.radius_m + vessel.altitude_m
    local e, latus_m = orbit.eccentricity, orbit.periapsis_m * (1 + orbit.eccentricity)
    local farthest_m = math.max(math.min(orbit.apoapsis_m or math.huge, 4 * distance_m), 1.3 * body.radius_m)
    ---@type Globe
    local own = { x = x, y = y, scale = reach / farthest_m, radius = math.max(reach * body.radius_m / farthest_m, 2) }
    local inclination, periapsis = math.rad(orbit.inclination_deg), math.rad(orbit.argument_of_periapsis_deg)
    ---@param anomaly number
    ---@return number, number, boolean
    local function on_orbit(anomaly)
        local radius_m = math.min(latus_m / math.max(1 + e * math.cos(anomaly), 1e-12), farthest_m)
        return place(own, radius_m * own.scale, periapsis + anomaly, inclination)
    end

    for layer = 0, 3 do
        local shift = own.radius * 0.08 * layer
        ui.circle(
            x - shift,
            y - shift,
            own.radius * (1 - 0.17 * layer),
            (body.colour or theme.dim):sub(1, 7) .. (layer == 0 and "70" or "20")
        )
    end
    ui.line({ x, y - own.radius * math.cos(TILT), x, y - own.radius - 7 }, theme.dim, 1)
    draw_curve(function(share)
        return place(own, own.radius, 2 * math.pi * share, 0)
    end, theme.dim, 1)
    draw_curve(function(share)
        return place(own, reach, 2 * math.pi * share, 0)
    end, "#46566c", 1)
    local widest = e > 1e-9 and math.acos(math.max((latus_m / farthest_m - 1) / e, -1)) or math.pi
    widest = widest == widest and widest or math.pi
    draw_curve(function(share)
        return on_orbit(widest * (2 * share - 1))
    end, theme.warm, 1.8)

    local node_x, node_y = place(own, reach, 0, 0)
    ui.line({ 2 * x - node_x, 2 * y - node_y, node_x, node_y }, theme.good .. "70", 1)
    ui.polygon({ node_x, node_y - 4, node_x + 4, node_y + 3, node_x - 4, node_y + 3 }, theme.good)
    local zero_x, zero_y = place(own, reach, -math.rad(orbit.node_deg), 0)
    ui.circle(zero_x, zero_y, 2, theme.dim)
    local low_x, low_y, is_low_hidden = on_orbit(0)
    ui.polygon(
        { low_x, low_y - 4, low_x + 4, low_y, low_x, low_y + 4, low_x - 4, low_y },
        theme.warm .. (is_low_hidden and "60" or "ff")
    )
    local own_x, own_y, is_hidden =
        place(own, distance_m * own.scale, periapsis + math.rad(orbit.true_anomaly_deg), inclination)
    ui.circle(own_x, own_y, 4.5, theme.ink)
    ui.circle(own_x, own_y, 3.2, theme.text .. (is_hidden and "70" or "ff"))
end

return globe
