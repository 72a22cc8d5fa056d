-- The labels on the map: bodies, vessels, and the marks along the path ahead.

local format = require("lib.format")
local theme = require("lib.theme")

-- Not "apoapsis" and "periapsis": a planet's bulge bends the true path kilometres away from the ellipse of the panel.
---@type table<string, string?>
local MARKS = { apoapsis = "Highest", periapsis = "Lowest", impact = "Impact" }

local map = {}

---@param x number
---@param y number
---@param text string
---@param colour string
local function draw_tag(x, y, text, colour)
    local width = ui.text(0, 0, text, 12, "#00000000")
    ui.rect(x - width / 2 - 7, y - 10, width + 14, 20, theme.panel, 5)
    ui.text(x, y, text, 12, colour, { align = "centre" })
end

---@param frame Frame
function map.draw(frame)
    for _, pin in ipairs(frame.pins) do
        local x, y = pin.at[1] * frame.width, pin.at[2] * frame.height
        local fade = pin.hidden and "a8" or "ff"
        local mark = MARKS[pin.kind]
        if mark then
            local colour = (pin.kind == "impact" and theme.bad or theme.warm) .. fade
            local height = pin.kind == "impact" and "" or " " .. format.distance(pin.altitude_m or 0)
            local side = pin.kind == "apoapsis" and -1 or 1
            ui.polygon({ x, y - 6, x + 6, y, x, y + 6, x - 6, y }, colour)
            draw_tag(x, y + 26 * side, mark .. height .. " in " .. format.duration(pin.in_s or 0), colour)
        elseif pin.kind == "active" then
            ui.circle(x, y, 7, theme.ink .. fade)
            ui.circle(x, y, 5, theme.text .. fade)
            draw_tag(x - 20 - ui.text(0, 0, pin.name, 12, "#00000000") / 2, y, pin.name, theme.text .. fade)
        elseif pin.kind == "vessel" then
            ui.circle(x, y, 3, theme.dim .. fade)
        elseif not pin.hidden and pin.size < 0.02 then
            ui.circle(x, y, math.max(4, pin.size * frame.height + 3), theme.dim, 1)
            ui.text(x, y + 18 + pin.size * frame.height, pin.name, 12, theme.dim, { align = "centre" })
        end
    end
end

return map
