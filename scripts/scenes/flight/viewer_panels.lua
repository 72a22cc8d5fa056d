-- The viewer's two panels: plots of the telemetry, and the messages of one tick.

local format = require("lib.format")
local theme = require("lib.theme")

local LEFT, TOP, HEIGHT = 14, 104, 270
local LINES_PER_PAGE = 16
local LONGEST_LINE = 68

local panels = {}

---@param frame Frame
---@param playback Playback
local function draw_plots(frame, playback)
    local plots = frame.overview and frame.overview.plots or {}
    local x, width, height = LEFT + 14, 372, (HEIGHT - 16) / math.max(#plots, 1)
    local share = (playback.elapsed_s - playback.start_s) / math.max(playback.end_s - playback.start_s, 1e-9)
    theme.card(LEFT, TOP, width + 28, HEIGHT)
    for row, plot in ipairs(plots) do
        local bottom, values, points = TOP + 6 + row * height, plot.values, {}
        local low, high = math.min(0, table.unpack(values)), math.max(1e-9, table.unpack(values))
        for index, value in ipairs(values) do
            points[2 * index - 1] = x + width * (index - 1) / math.max(#values - 1, 1)
            points[2 * index] = bottom - (height - 18) * (value - low) / (high - low)
        end
        ui.line({ x, bottom, x + width, bottom }, theme.track, 1)
        ui.line(points, theme.accent, 1.5)
        local peak = high < 100 and ("%.2f"):format(high) or format.whole(high)
        ui.text(x, bottom - height + 10, plot.field .. ", up to " .. peak, 10, theme.dim)
    end
    ui.rect(x + width * share, TOP + 8, 1, HEIGHT - 16, theme.warm)
    local held = ui.slider(x, TOP, width, HEIGHT)
    if held then
        game.ask({ kind = "seek", elapsed_s = playback.start_s + held * (playback.end_s - playback.start_s) })
    end
end

---@param frame Frame
---@param own ViewerState
local function draw_inspector(frame, own)
    local messages = frame.traffic and frame.traffic.messages or {}
    local shown = messages[1]
    for _, message in ipairs(messages) do
        shown = message.title == own.message and message or shown
    end
    theme.card(LEFT, TOP, 590, HEIGHT)
    for index, message in ipairs(messages) do
        if index <= 9 and theme.button(LEFT + 10, TOP - 18 + 28 * index, 140, 24, message.title, message == shown) then
            own.message, own.page = message.title, 0
        end
    end
    local lines = shown and shown.lines or {}
    local pages = math.max(1, (#lines + LINES_PER_PAGE - 1) // LINES_PER_PAGE)
    local page = (own.page or 0) % pages
    for row = 1, LINES_PER_PAGE do
        local line = lines[page * LINES_PER_PAGE + row] or ""
        -- Six decimals are enough to read. `apsis inspect --at` has them all.
        line = line:gsub("(%.%d%d%d%d%d%d)%d+", "%1")
        local cut = utf8.offset(line, LONGEST_LINE + 1)
        ui.text(LEFT + 162, TOP + 3 + 14.5 * row, cut and line:sub(1, cut - 1) or line, 10.5, theme.text)
    end
    if pages > 1 and theme.button(LEFT + 490, TOP + HEIGHT - 26, 90, 20, ("Page %d of %d"):format(page + 1, pages)) then
        own.page = page + 1
    end
end

---@param frame Frame
---@param playback Playback
---@param own ViewerState
function panels.draw(frame, playback, own)
    if own.panel == "plots" then
        draw_plots(frame, playback)
    elseif own.panel == "inspector" then
        draw_inspector(frame, own)
    end
end

return panels
