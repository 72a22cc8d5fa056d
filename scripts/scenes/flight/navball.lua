-- The navball: the sky and the ground as the pilot sees them, with the nose in the middle.

local bearings = require("scenes.flight.bearings")
local theme = require("lib.theme")
local vector = require("lib.vector")

local SKY, GROUND, GRID = "#3b8ed0", "#a8662f", "#ffffff70"
-- A circle is drawn in this many steps.
local STEPS = 48
---@type table<integer, number>, table<integer, number>
local COSINES, SINES = {}, {}
for step = 0, STEPS do
    COSINES[step], SINES[step] = math.cos(2 * math.pi * step / STEPS), math.sin(2 * math.pi * step / STEPS)
end
local COMPASS = { "N", "45", "E", "135", "S", "225", "W", "315" }

-- A ball on the screen. Its directions are in the vessel's axes, so x is right, z is up, and y faces the player.
---@class Ball
---@field x number
---@field y number
---@field radius number
---@field up Vector
---@field north Vector
---@field east Vector

local navball = {}

---@param ball Ball
---@param heading number
---@param pitch number
---@return Vector
local function direction(ball, heading, pitch)
    local level = vector.mix(ball.north, math.cos(heading), ball.east, math.sin(heading))
    return vector.mix(level, math.cos(pitch), ball.up, math.sin(pitch))
end

---@param ball Ball
---@param towards Vector
---@return number, number
local function on_screen(ball, towards)
    return ball.x + towards[1] * ball.radius, ball.y - towards[3] * ball.radius
end

-- The half that the nose is in is convex on the screen: half the rim, and half the horizon's ellipse.
---@param ball Ball
local function draw_halves(ball)
    local side = ball.up[2] >= 0 and 1 or -1
    local turn = math.atan(-ball.up[3] * side, ball.up[1] * side)
    local cos, sin, points = math.cos(turn), math.sin(turn), {}
    for step = 1, STEPS do
        local along, across = COSINES[step] * ball.radius, SINES[step] * ball.radius
        along = along < 0 and along * math.abs(ball.up[2]) or along
        points[#points + 1] = ball.x + along * cos - across * sin
        points[#points + 1] = ball.y + along * sin + across * cos
    end
    ui.circle(ball.x, ball.y, ball.radius, side > 0 and GROUND or SKY)
    ui.polygon(points, side > 0 and SKY or GROUND)
end

-- Draws what faces the player of an arc round `centre`, which starts towards `from` and turns towards `to`.
---@param ball Ball
---@param arc {centre: Vector, from: Vector, to: Vector, first: integer, last: integer}
---@param colour string
---@param width number
local function draw_arc(ball, arc, colour, width)
    local centre, from, to, points = arc.centre, arc.from, arc.to, {}
    for step = arc.first, arc.last do
        local cos, sin = COSINES[step], SINES[step]
        local is_facing = centre[2] + from[2] * cos + to[2] * sin > 0
        if is_facing then
            points[#points + 1] = ball.x + (centre[1] + from[1] * cos + to[1] * sin) * ball.radius
            points[#points + 1] = ball.y - (centre[3] + from[3] * cos + to[3] * sin) * ball.radius
        end
        if #points > 0 and (not is_facing or step == arc.last) then
            ui.line(points, colour, width)
            points = {}
        end
    end
end

---@param ball Ball
---@param towards Vector
---@param text string
---@param size number
local function draw_label(ball, towards, text, size)
    if towards[2] > 0.4 then
        local x, y = on_screen(ball, towards)
        ui.text(x, y, text, size, "#ffffff", { align = "centre", bold = size > 10 })
    end
end

---@param ball Ball
local function draw_grid(ball)
    for pitch = -60, 60, 30 do
        local cos, sin = math.cos(math.rad(pitch)), math.sin(math.rad(pitch))
        local centre, from, to = vector.times(ball.up, sin), vector.times(ball.north, cos), vector.times(ball.east, cos)
        local parallel = { centre = centre, from = from, to = to, first = 0, last = STEPS }
        draw_arc(ball, parallel, pitch == 0 and "#ffffff" or GRID, pitch == 0 and 1.8 or 1)
    end
    for index, name in ipairs(COMPASS) do
        local heading = math.rad(45 * (index - 1))
        local level = direction(ball, heading, 0)
        local meridian = { centre = { 0, 0, 0 }, from = ball.up, to = level, first = 1, last = STEPS // 2 - 1 }
        draw_arc(ball, meridian, name == "N" and "#ff8f7acc" or GRID, 1)
        draw_label(ball, direction(ball, heading, math.rad(9)), name, #name == 1 and 13 or 9)
        if #name == 1 then
            draw_label(ball, direction(ball, heading, math.rad(48)), ball.up[2] > 0.85 and name or "", 12)
            for _, pitch in ipairs({ -60, -30, 30, 60 }) do
                draw_label(ball, direction(ball, heading + math.rad(22.5), math.rad(pitch)), tostring(pitch), 9)
            end
        end
    end
end

-- Those that face the player. The next burn stays on the rim when it is behind, to show which way to turn.
---@param ball Ball
---@param attitude Quaternion
---@param directions table<Bearing, Vector?>
local function draw_bearings(ball, attitude, directions)
    for bearing, towards in pairs(directions) do
        local seen = vector.seen_from(towards, attitude)
        if seen[2] >= -1e-3 or bearing == "burn" then
            local x, y = on_screen(ball, seen[2] >= 0 and seen or vector.unit({ seen[1], 0, seen[3] + 1e-9 }))
            bearings.glyph(bearing, x, y, 0.6 + 0.4 * math.max(seen[2], 0))
        end
    end
end

-- Returns the nose's heading and pitch in degrees.
---@param x number
---@param y number
---@param radius number
---@param vessel Vessel
---@param directions table<Bearing, Vector?>
---@return number, number
function navball.draw(x, y, radius, vessel, directions)
    local attitude = vessel.attitude
    local up = vector.seen_from(vector.unit(vessel.position_m), attitude)
    local north = vector.seen_from(vessel.north, attitude)
    ---@type Ball
    local ball = { x = x, y = y, radius = radius, up = up, north = north, east = vector.cross(north, up) }

    ui.circle(x, y, radius + 6, theme.panel)
    ui.cover(x - radius, y - radius, 2 * radius, 2 * radius)
    draw_halves(ball)
    draw_grid(ball)
    -- Rings that darken towards the rim make the disc a ball.
    for ring = 1, 5 do
        ui.circle(x, y, radius - ring * ring, "#00000016", ring * ring)
    end
    ui.circle(x, y, radius, theme.dim, 1.2)
    draw_bearings(ball, attitude, directions)
    local wings = { x - 30, y, x - 11, y, x, y + 10, x + 11, y, x + 30, y }
    ui.line(wings, theme.ink, 5)
    ui.line(wings, theme.warm, 2.6)
    ui.circle(x, y, 2.2, theme.warm)

    local level = math.sqrt(ball.east[2] * ball.east[2] + north[2] * north[2])
    return level > 0.002 and math.deg(math.atan(ball.east[2], north[2])) % 360 or 0, math.deg(math.atan(up[2], level))
end

return navball
