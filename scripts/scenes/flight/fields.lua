-- Figures that can be clicked and typed over. While one is, the keys do nothing else.

local theme = require("lib.theme")

local HEIGHT, LONGEST = 23, 14

---@type table<string, string?>
local SIGNS = {
    Period = ".",
    Comma = ".",
    NumpadDecimal = ".",
    Minus = "-",
    NumpadSubtract = "-",
    Semicolon = ":",
    Space = " ",
    D = "d",
    H = "h",
    M = "m",
    S = "s",
}
---@type table<string, number?>
local UNITS = { d = 86400, h = 3600, m = 60, s = 1 }

---@class Typing
---@field id string
---@field text string
---@field is_done? boolean
---@field is_shown? boolean Whether its field was drawn in the last frame.

local fields = {}

-- A number, or a duration such as 1:30 or 2d 4h, in seconds.
---@param text string
---@return number?
local function read(text)
    local total = 0.0
    local rest = text:gsub("([%d.]+)%s*([dhms])%s*", function(figure, unit)
        total = total + (tonumber(figure) or 0 / 0) * (UNITS[unit] or 0)
        return ""
    end)
    local clock = 0.0
    for part in (rest ~= "" and rest .. ":" or ""):gmatch("([^:]*):") do
        clock = clock * 60 + (tonumber(part) or 0 / 0)
    end
    total = total + clock
    return text ~= "" and total == total and total or nil
end

---@param frame Frame
---@param state FlightState
function fields.update(frame, state)
    local typing = state.typing
    if not (typing and typing.is_shown) then
        state.typing = nil
        return
    end
    frame.input.pressed, frame.input.held, typing.is_shown = {}, {}, false
    for _, key in ipairs(frame.input.keys) do
        if key == "Escape" then
            state.typing = nil
        elseif key == "Enter" or key == "NumpadEnter" or key == "Tab" then
            typing.is_done = true
        elseif key == "Backspace" then
            typing.text = typing.text:sub(1, -2)
        elseif #typing.text < LONGEST and not typing.is_done then
            typing.text = typing.text .. (SIGNS[key] or key:match("^Numpad(%d)$") or key:match("^%d$") or "")
        end
    end
end

-- Returns a figure once, when it has been typed and entered. What cannot be read stays, in red, to be mended.
---@param state FlightState
---@param id string
---@param x number
---@param y number
---@param width number
---@param shown string
---@return number?
function fields.draw(state, id, x, y, width, shown)
    local clicked, hovered = ui.button(x, y, width, HEIGHT)
    local typing = state.typing and state.typing.id == id and state.typing or nil
    if clicked and not typing then
        typing = { id = id, text = "" }
        state.typing = typing
    end
    ui.rect(x, y, width, HEIGHT, typing and theme.accent or hovered and "#ffffff60" or theme.track, 5)
    ui.rect(x + 1, y + 1, width - 2, HEIGHT - 2, theme.ink, 4)
    if not typing then
        ui.text(x + width - 7, y + HEIGHT / 2, shown, 12, theme.text, { align = "right" })
        return nil
    end
    local value, is_empty = read(typing.text), typing.text == ""
    local colour = is_empty and theme.dim or (value or typing.text == "-") and theme.text or theme.bad
    ui.text(x + width - 9, y + HEIGHT / 2, is_empty and shown or typing.text, 12, colour, { align = "right" })
    ui.rect(x + width - 7, y + 5, 1.5, HEIGHT - 10, theme.accent)
    local is_left = ui.pointer().pressed ~= nil and not hovered
    local is_over = is_left or (typing.is_done and (value ~= nil or is_empty))
    typing.is_shown, typing.is_done = not is_over, nil
    return is_over and value or nil
end

return fields
