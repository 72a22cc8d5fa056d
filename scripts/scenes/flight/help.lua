-- The list of keys.

local format = require("lib.format")
local theme = require("lib.theme")

local WIDTH, LINE = 216, 20

-- A label, and then the actions whose keys stand beside it.
local ROWS = {
    { "Stage", "stage" },
    { "Throttle", "throttle_up", "throttle_down" },
    { "Full, cut", "throttle_full", "throttle_cut" },
    { "Pitch", "pitch_down", "pitch_up" },
    { "Yaw", "yaw_left", "yaw_right" },
    { "Roll", "roll_left", "roll_right" },
    { "Fine steering", "fine" },
    { "Stability assist", "assist" },
    { "Autopilot", "autopilot" },
    { "Warp", "warp_down", "warp_up", "warp_off" },
    { "Map, its focus", "map", "focus", "focus_home" },
    { "Camera, vessel", "camera", "previous_vessel", "next_vessel" },
    { "Save, load", "quick_save", "quick_load" },
    { "Photo, hide all", "screenshot", "hide_interface" },
    { "Rewind 10 s", "rewind" },
    { "Services", "services" },
    { "Pause", "pause" },
}

local REPLAY_ROWS = {
    { "Play, pause", "stage" },
    { "Speed", "warp_down", "warp_up", "warp_off" },
    { "One tick", "previous_vessel", "next_vessel" },
    { "Back 10 s", "rewind" },
    { "Take over", "confirm" },
    { "Plots, messages", "plots", "inspector" },
    { "Move the camera", "pitch_down", "yaw_left", "pitch_up", "yaw_right" },
    { "Down, up, back", "roll_left", "roll_right", "throttle_cut" },
    { "Map, camera", "map", "camera" },
}

local help = {}

---@param frame Frame
---@param state FlightState
---@return boolean
function help.is_open(frame, state)
    if state.services then
        return false
    elseif state.help == nil then
        return frame.vessel.situation == "landed"
    end
    return state.help
end

-- Draws a key whose right edge is at x, and returns its left edge.
---@param x number
---@param y number
---@param name string
---@return number
local function draw_key(x, y, name)
    local width = math.max(18, ui.text(0, 0, name, 11, "#00000000") + 10)
    ui.rect(x - width, y - 9, width, 18, theme.track, 4)
    ui.text(x - width / 2, y, name, 11, theme.text, { align = "centre" })
    return x - width
end

---@param frame Frame
---@param state FlightState
function help.draw(frame, state)
    local is_open, keys = help.is_open(frame, state), frame.settings.keys
    local rows = frame.playback and REPLAY_ROWS or ROWS
    local width = is_open and WIDTH or 96
    local x, y = frame.width - theme.margin - width, theme.margin + 66
    theme.card(x, y, width, is_open and 66 + LINE * #rows or 34)
    ui.text(x + 14, y + 17, "KEYS", 12, theme.accent, { bold = true })
    draw_key(x + width - 12, y + 17, format.key(keys, "help"))
    if ui.button(x, y, width, 34) then
        state.help = not is_open
    end
    if not is_open then
        return
    end
    for index, row in ipairs(rows) do
        local right, middle = x + width - 12, y + 21 + LINE * index
        ui.text(x + 14, middle, row[1], 12, theme.dim)
        for column = #row, 2, -1 do
            right = draw_key(right, middle, format.key(keys, row[column])) - 3
        end
    end
    ui.text(x + 14, y + 47 + LINE * #rows, "Drag to look, scroll to zoom", 12, theme.dim)
end

return help
