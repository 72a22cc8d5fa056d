-- The porkchop plot: what a transfer costs for each time of departure and each duration. A click plans one.

local clamp = require("lib.scalar").clamp
local format = require("lib.format")
local plan = require("scenes.map.plan")
local theme = require("lib.theme")
local time = require("lib.time")

local WIDTH, HEIGHT, PLOT_WIDTH, PLOT_HEIGHT = 560, 340, 470, 230
-- From the cheapest to this many times that, by brightness, so that no colour need be told from another.
local DEAREST = 3
local PALETTE = { "#fff7b8", "#8fe08a", "#2fb5a8", "#2a78a8", "#33407e", "#1c2142", "#10152a" }

local porkchop = {}

---@param chart Porkchop
---@param cell integer
---@return number
local function cost(chart, cell)
    return (chart.departure_m_s[cell] or 0) + (chart.arrival_m_s[cell] or 0)
end

---@param frame Frame
---@param chart Porkchop
---@param column integer
---@return string
local function departure(frame, chart, column)
    local moment, last = chart.departures[column] or 0, chart.departures[#chart.departures] or 0
    return time.since(last, frame.time) > 30 * 86400 and format.date(moment)
        or "in " .. format.duration(time.since(moment, frame.time))
end

---@param frame Frame
---@param chart Porkchop
---@param x number
---@param y number
local function draw_axes(frame, chart, x, y)
    local columns, rows = #chart.departures, #chart.durations_s
    for step = 0, 3 do
        local column, row = 1 + (columns - 1) * step // 3, 1 + (rows - 1) * step // 3
        local align = step == 0 and "left" or step == 3 and "right" or "centre"
        ui.text(
            x + PLOT_WIDTH * (column - 1) / (columns - 1),
            y + PLOT_HEIGHT + 11,
            departure(frame, chart, column),
            10,
            theme.dim,
            { align = align }
        )
        ui.text(
            x - 6,
            y + 5 + (PLOT_HEIGHT - 10) * (rows - row) / (rows - 1),
            format.duration(chart.durations_s[row] or 0),
            10,
            theme.dim,
            { align = "right" }
        )
    end
end

---@param frame Frame
---@param own MapState
function porkchop.draw(frame, own)
    local target = frame.guidance.target
    local chart = own.porkchop and own.porkchop == (target and target.name) and frame.charted and frame.charted.porkchop
    if not chart then
        own.porkchop = nil
        return
    end
    local left, top = (frame.width - WIDTH) / 2, 146
    local x, y, columns, rows = left + 74, top + 40, #chart.departures, #chart.durations_s
    ui.rect(left, top, WIDTH, HEIGHT, theme.solid, 8)
    ui.cover(left, top, WIDTH, HEIGHT)
    ui.text(left + 14, top + 20, ("TO %s"):format(own.porkchop):upper(), 12, theme.accent, { bold = true })
    ui.text(
        left + WIDTH - 76,
        top + 20,
        "Departure across, duration up. Brighter is cheaper.",
        11,
        theme.dim,
        { align = "right" }
    )

    local best, shades = 1, {}
    for cell = 1, columns * rows do
        best = cost(chart, cell) < cost(chart, best) and cell or best
    end
    for cell = 1, columns * rows do
        shades[cell] = math.sqrt((cost(chart, cell) / math.max(cost(chart, best), 1e-9) - 1) / (DEAREST - 1))
    end
    ui.shades(x, y, PLOT_WIDTH, PLOT_HEIGHT, columns, shades, PALETTE)
    draw_axes(frame, chart, x, y)

    local clicked, hovered = ui.button(x, y, PLOT_WIDTH, PLOT_HEIGHT)
    local pointer, column, row = ui.pointer(), (best - 1) % columns, (best - 1) // columns
    if hovered then
        column = math.floor(clamp((pointer.x - x) / PLOT_WIDTH, 0, 1) * (columns - 1) + 0.5)
        row = math.floor(clamp(1 - (pointer.y - y) / PLOT_HEIGHT, 0, 1) * (rows - 1) + 0.5)
    end
    local across, down = x + PLOT_WIDTH * column / (columns - 1), y + PLOT_HEIGHT * (1 - row / (rows - 1))
    ui.circle(across, down, 6, theme.ink, 4)
    ui.circle(across, down, 6, theme.text, 1.5)
    local cell = row * columns + column + 1
    ui.text(
        left + 14,
        top + HEIGHT - 36,
        ("%s %s, and take %s."):format(
            hovered and "Leave" or "The cheapest: leave",
            departure(frame, chart, column + 1),
            format.duration(chart.durations_s[row + 1] or 0)
        ),
        12,
        theme.text
    )
    ui.text(
        left + 14,
        top + HEIGHT - 17,
        cost(chart, cell) >= 1e6 and "There is no such transfer."
            or ("About %s to leave and %s to stay. Click to plan it."):format(
                format.speed(chart.departure_m_s[cell] or 0),
                format.speed(chart.arrival_m_s[cell] or 0)
            ),
        12,
        theme.dim
    )
    if clicked then
        plan.devise(own, { kind = "transfer", column = column, row = row })
    end
    if theme.button(left + WIDTH - 66, top + 8, 56, 23, "Close") or clicked then
        own.porkchop = nil
    end
end

return porkchop
