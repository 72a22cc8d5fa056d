-- The planner's panel: the burns as numbers, the helpers that devise them, and having the vessel fly them.

local bearings = require("scenes.flight.bearings")
local fields = require("scenes.flight.fields")
local format = require("lib.format")
local guidance = require("scenes.flight.guidance")
local labels = require("scenes.map.labels")
local messages = require("scenes.flight.messages")
local plan = require("scenes.map.plan")
local theme = require("lib.theme")
local time = require("lib.time")

local X, TOP, WIDTH, INNER, ROW = theme.margin + 10, 142, 250, 230, 27
-- What the buttons beside a figure add: metres a second, and ten times as many seconds.
local STEPS = { 0.1, 1, 10, 100 }
local TABS = 6
---@type Measure
local WAIT = { hint = "From 5 s to 50 years, such as 90, 1:30 or 2d 4h", least = 5, most = 1.6e9 }
---@type Measure
local SPEED = { hint = "m/s, up to 100,000", least = -1e5, most = 1e5, units = { ["m/s"] = 1, ["km/s"] = 1e3 } }
---@type Measure
local HEIGHT = { hint = "Kilometres above the ground", least = 0, most = 1e9, units = { km = 1, m = 1e-3 } }

local planner = {}

-- Takes the planner's answer. It may come after the map has closed.
---@param frame Frame
---@param state FlightState
function planner.update(frame, state)
    local advice, own = frame.advice, state.map
    if advice and advice.refusal then
        messages.add(frame, state, advice.refusal)
    elseif advice and advice.burns and own then
        local burn = advice.burns[#advice.burns] --[[@as Burn]]
        local wait = format.duration(time.since(burn.time, frame.time))
        messages.add(frame, state, ("Planned: %s in %s"):format(format.fine_speed(plan.size(burn)), wait))
        plan.send(frame, own, advice.burns, advice.burns[#advice.burns])
    elseif advice and advice.burns then
        game.send({ kind = "plan", burns = advice.burns })
    elseif advice and own then
        own.porkchop = frame.guidance.target and frame.guidance.target.name
    end
end

-- A row of buttons of one width. One without `act` is greyed.
---@param y number
---@param buttons {label: string, act?: fun(), lit?: boolean}[]
local function draw_buttons(y, buttons)
    local width = (INNER + 4) / #buttons
    for index, button in ipairs(buttons) do
        local x, act = X + width * (index - 1), button.act
        if not act then
            theme.idle_button(x, y, width - 4, ROW - 4, button.label)
        elseif theme.button(x, y, width - 4, ROW - 4, button.label, button.lit) then
            act()
        end
    end
end

---@param frame Frame
---@param own MapState
---@param burns Burn[]
---@param y number
local function draw_tabs(frame, own, burns, y)
    local first = math.max(1, math.min((own.burn or 1) - 2, #burns - TABS + 1))
    for index = first, math.min(#burns, first + TABS - 1) do
        local x = X + 27 * (index - first)
        if theme.button(x, y, 24, ROW - 4, tostring(index), index == own.burn) then
            own.burn = index ~= own.burn and index or nil
        end
        ui.rect(x + 3, y + ROW - 7, 18, 2, theme.after_burn(index))
    end
    if theme.button(X + INNER - 64, y, 64, ROW - 4, "Add burn") then
        local last = burns[#burns]
        plan.add(
            frame,
            own,
            time.plus(last and last.time or frame.time, math.min((frame.vessel.orbit.period_s or 2400) / 4, 86400))
        )
    end
end

-- Returns -1, 0 or 1.
---@param y number
---@return number
local function draw_nudges(y)
    local less, more =
        theme.button(X + INNER - 50, y, 23, ROW - 4, "–"), theme.button(X + INNER - 23, y, 23, ROW - 4, "+")
    return (more and 1 or 0) - (less and 1 or 0)
end

---@param frame Frame
---@param state FlightState
---@param own MapState
---@param burn Burn
---@param y number
local function draw_burn(frame, state, own, burn, y)
    local step, wait_s = STEPS[own.step or 2] or 1, time.since(burn.time, frame.time)
    ui.text(X + 4, y + 11, "In", 12, theme.dim)
    local typed, nudge = fields.draw(state, "time", X + 86, y, 90, format.duration(wait_s), WAIT), draw_nudges(y)
    if typed or nudge ~= 0 then
        plan.set(frame, own, "time", typed and time.plus(frame.time, typed) or time.plus(burn.time, 10 * step * nudge))
    end
    for index, axis in ipairs(plan.AXES) do
        local top, value = y + ROW * index, burn[axis.key] or 0
        bearings.glyph(axis.more, X + 10, top + 12, 0.6)
        ui.text(X + 24, top + 11, axis.label, 12, theme.dim)
        typed, nudge = fields.draw(state, axis.key, X + 86, top, 90, format.fixed(value, 2), SPEED), draw_nudges(top)
        if typed or nudge ~= 0 then
            plan.set(frame, own, axis.key, typed or value + step * nudge)
        end
    end
    local period_s = frame.vessel.orbit.period_s
    ---@param turns integer
    local function shift(turns)
        return period_s
                and own.burn == 1
                and wait_s + turns * period_s > 0
                and function()
                    plan.set(frame, own, "time", time.plus(burn.time, turns * period_s))
                end
            or nil
    end
    draw_buttons(y + 4 * ROW, {
        { label = "– orbit", act = shift(-1) },
        { label = "+ orbit", act = shift(1) },
        {
            label = ("± %g"):format(step),
            act = function()
                own.step = (own.step or 2) % #STEPS + 1
            end,
        },
        {
            label = "Delete",
            act = function()
                local burns = plan.burns(frame, own)
                table.remove(burns, own.burn)
                plan.send(frame, own, burns)
            end,
        },
    })
end

---@param frame Frame
---@param state FlightState
---@param own MapState
---@param y number
local function draw_helpers(frame, state, own, y)
    local orders = frame.guidance.orders
    local target = orders.target
    ---@param aim Aim
    ---@param is_able? boolean
    local function ask(aim, is_able)
        return is_able and function()
            plan.devise(own, aim)
        end or nil
    end
    local has_target, is_vessel = target ~= nil, target ~= nil and target.kind == "vessel"
    draw_buttons(y, {
        { label = "Circle low", act = ask({ kind = "circularise", at = "periapsis" }, true) },
        { label = "Circle high", act = ask({ kind = "circularise", at = "apoapsis" }, true) },
        {
            label = "Keep station",
            lit = orders.keeps_station,
            act = function()
                game.send({ kind = "keep_station", on = not orders.keeps_station })
            end,
        },
    })
    draw_buttons(y + ROW, {
        { label = "Intercept", act = ask({ kind = "intercept" }, has_target) },
        { label = "Porkchop", act = ask({ kind = "porkchop" }, has_target), lit = own.porkchop ~= nil },
        { label = "Correct", act = ask({ kind = "correct" }, has_target) },
    })
    draw_buttons(y + 2 * ROW, {
        { label = "Match planes", act = ask({ kind = "match_planes" }, has_target) },
        { label = "Match speed", act = ask({ kind = "match_speed" }, is_vessel) },
    })
    if not target then
        ui.text(X + 4, y + 3 * ROW + 11, "Click a world or a vessel to target it.", 11, theme.dim)
    elseif not is_vessel then
        ui.text(X + 4, y + 3 * ROW + 11, "Arrive at a height of", 12, theme.dim)
        local shown = own.altitude_km and ("%g km"):format(own.altitude_km) or "low orbit"
        own.altitude_km = fields.draw(state, "altitude", X + 140, y + 3 * ROW, 90, shown, HEIGHT) or own.altitude_km
    end
end

-- What comes of the plan, also where that is off the screen.
---@param frame Frame
---@return string?, string
local function outcome(frame)
    local best, least_m = nil, math.huge
    local target = frame.guidance.orders.target
    for _, pin in ipairs(frame.pins) do
        local is_elsewhere = target and pin.body == target.name and pin.body ~= frame.body.name
        local is_arrival = is_elsewhere and pin.kind == "periapsis"
        if (pin.short_m_s or 0) > 0 then
            return ("Burn %d runs dry %s short"):format(pin.index, format.speed(pin.short_m_s or 0)), theme.bad
        elseif pin.is_low then
            return ("Burn %d is too low to be flown for you"):format(pin.index), theme.bad
        elseif pin.kind == "closest_approach" and (pin.altitude_m or 0) < least_m then
            best, least_m = pin, pin.altitude_m or 0
        elseif (pin.kind == "impact" or pin.kind == "encounter" or is_arrival) and least_m > -math.huge then
            best, least_m = pin, -math.huge
        end
    end
    return best and labels.describe(best), best and best.kind == "impact" and theme.bad or theme.target
end

---@param frame Frame
---@param state FlightState
---@param own MapState
function planner.draw(frame, state, own)
    if frame.playback or not guidance.is_aloft(frame.vessel) then
        return
    end
    local burns, armed = plan.burns(frame, own), frame.guidance.orders.armed
    local burn, total, left = burns[own.burn or 0], 0.0, 0.0
    for _, each in ipairs(burns) do
        total = total + plan.size(each)
    end
    for _, stage in ipairs(frame.stages) do
        left = left + stage.delta_v_m_s
    end
    local text, colour = outcome(frame)
    -- What comes and goes is at the bottom, so that no button moves under the pointer.
    local top, has_burns = TOP + 8 + 5 * ROW + 28, #burns > 0
    theme.card(theme.margin, TOP, WIDTH, top - TOP + 30 + ROW * (burn and 7 or 2))
    ui.text(
        X + 4,
        TOP + 17,
        frame.advising and "WORKING…" or "HELPERS",
        12,
        frame.advising and theme.warm or theme.accent,
        { bold = true }
    )
    draw_helpers(frame, state, own, TOP + 32)
    if text then
        ui.text(X + 4, TOP + 38 + 4 * ROW, text, 11, colour, { wrap = INNER - 4 })
    end
    ui.text(X + 4, top + 12, "PLAN", 12, theme.accent, { bold = true })
    ui.text(
        X + INNER - 4,
        top + 12,
        ("Δv %s of %s"):format(format.whole(total), format.speed(left)),
        12,
        total > left and theme.bad or theme.text,
        { align = "right" }
    )
    draw_buttons(top + 26, {
        {
            label = armed and "Flying" or "Fly",
            lit = armed,
            act = has_burns and function()
                game.send({ kind = "arm", on = not armed })
            end or nil,
        },
        { label = "Warp", act = has_burns and function()
            guidance.warp_to_burn(frame)
        end or nil },
        { label = "Clear", act = has_burns and function()
            plan.send(frame, own, {})
        end or nil },
    })
    draw_tabs(frame, own, burns, top + 26 + ROW)
    if burn then
        draw_burn(frame, state, own, burn, top + 26 + 2 * ROW)
    end
end

return planner
