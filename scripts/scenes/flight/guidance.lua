-- The cards for the next burn, the target and keeping station.

local format = require("lib.format")
local theme = require("lib.theme")
local time = require("lib.time")
local vector = require("lib.vector")

local WIDTH, INNER = 216, 188
-- Warp ends this long before a burn that the vessel flies, and this long on top of the turn before the player's.
local RUN_UP_S, PLAYERS_RUN_UP_S = 3, 15

local guidance = {}

---@param vessel Vessel
---@return boolean
function guidance.is_aloft(vessel)
    local situation = vessel.situation
    return situation == "flying" or situation == "orbiting" or situation == "escaping"
end

-- Or to the end of one that the vessel is flying.
---@param frame Frame
function guidance.warp_to_burn(frame)
    local burn, armed = frame.guidance.next_burn, frame.guidance.orders.armed
    if burn then
        local lead_s = armed and RUN_UP_S or PLAYERS_RUN_UP_S + frame.guidance.turn_s
        local is_burning = armed and frame.vessel.thrust_n > 0
        game.send({
            kind = "warp_to",
            time = is_burning and time.plus(frame.time, burn.length_s) or time.plus(burn.ignition, -lead_s),
        })
    end
end

---@param x number
---@param y number
---@param height number
---@param title string
---@param colour string
local function open_card(x, y, height, title, colour)
    theme.card(x, y, WIDTH, height)
    ui.text(x + 14, y + 17, title:upper(), 12, colour, { bold = true })
end

---@param frame Frame
---@param burn NextBurn
---@param x number
---@param y number
local function draw_burn(frame, burn, x, y)
    local armed, wait_s = frame.guidance.orders.armed, time.since(burn.ignition, frame.time)
    open_card(x, y, 122, "Next burn", theme.after_burn(1))
    local is_now = wait_s <= 0
    theme.row(
        x + 14,
        y + 38,
        INNER,
        "Starts in",
        is_now and "now" or format.duration(math.ceil(wait_s)),
        is_now and theme.warm or nil
    )
    theme.row(
        x + 14,
        y + 57,
        INNER,
        "Lasts",
        burn.length_s < 10 and ("%.1f s"):format(burn.length_s) or format.duration(burn.length_s)
    )
    theme.row(x + 14, y + 76, INNER, "Δv left", format.fine_speed(vector.length(burn.delta_v_m_s)))
    if theme.button(x + 12, y + 90, 94, 23, armed and "Flying" or "Fly it for me", armed) then
        game.send({ kind = "arm", on = not armed })
    end
    if theme.button(x + 110, y + 90, 94, 23, is_now and "Warp through" or "Warp to it") then
        guidance.warp_to_burn(frame)
    end
end

---@param target Relative
---@param x number
---@param y number
local function draw_target(target, x, y)
    open_card(x, y, 72, "Target: " .. target.name, theme.target)
    theme.row(x + 14, y + 38, INNER, "Distance", format.distance(vector.length(target.position_m)))
    theme.row(
        x + 14,
        y + 57,
        INNER,
        "Closing at",
        format.fine_speed(-vector.dot(target.velocity_m_s, vector.unit(target.position_m)))
    )
end

---@param frame Frame
---@param x number
---@param y number
local function draw_station(frame, x, y)
    local cost, stage = frame.guidance.keeping_m_s2, frame.stages[1]
    open_card(x, y, 72, "Keeping this orbit", theme.good)
    theme.row(x + 14, y + 38, INNER, "A day costs", format.fine_speed(cost * 86400))
    theme.row(
        x + 14,
        y + 57,
        INNER,
        "Fuel lasts",
        stage and cost > 0 and format.duration(stage.delta_v_m_s / cost) or "–"
    )
end

---@param frame Frame
function guidance.draw(frame)
    local x, y, own = frame.width - theme.margin - WIDTH, theme.margin + 108, frame.guidance
    if own.orders.keeps_station then
        draw_station(frame, x, y)
        y = y + 78
    end
    if own.next_burn then
        draw_burn(frame, own.next_burn, x, y)
        y = y + 128
    end
    if own.target then
        draw_target(own.target, x, y)
    end
end

return guidance
