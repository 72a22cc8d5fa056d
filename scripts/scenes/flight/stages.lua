-- The stack of stages, with the one that is burning or next at the bottom.

local format = require("lib.format")
local theme = require("lib.theme")

local WIDTH = 250
local MOST_SHOWN = 6

local stages = {}

---@param stage Stage
---@return number
local function height_of(stage)
    return stage.capacity_kg > 0 and 58 or 30
end

---@param x number
---@param y number
---@param stage Stage
---@param is_next boolean
local function draw_stage(x, y, stage, is_next)
    local colour = not stage.number and theme.warm or is_next and theme.accent or theme.dim
    ui.circle(x + 10, y + 13, 9, colour, stage.number and 1.3 or nil)
    ui.text(x + 10, y + 13, tostring(stage.number or ""), 11, colour, { align = "centre", bold = true })
    ui.text(x + 28, y + 13, stage.title, 13, theme.text)
    if stage.capacity_kg > 0 then
        local width, share = WIDTH - 56, stage.propellant_kg / stage.capacity_kg
        ui.rect(x + 28, y + 26, width, 6, theme.track, 3)
        ui.rect(x + 28, y + 26, width * share, 6, colour, 3)
        ui.text(x + 28 + width, y + 13, ("%.0f%%"):format(100 * share), 12, theme.text, { align = "right" })
        ui.text(x + 28, y + 44, "Δv " .. format.speed(stage.delta_v_m_s), 11, theme.dim)
        ui.text(x + 28 + width, y + 44, format.duration(stage.burn_s) .. " burn", 11, theme.dim, { align = "right" })
    end
end

---@param frame Frame
function stages.draw(frame)
    local height, total = 42.0, 0.0
    for index, stage in ipairs(frame.stages) do
        height, total = height + (index <= MOST_SHOWN and height_of(stage) or 0), total + stage.delta_v_m_s
    end
    if #frame.stages == 0 then
        return
    end
    local x, bottom = theme.margin, frame.height - theme.margin
    theme.card(x, bottom - height, WIDTH, height)
    ui.text(x + 14, bottom - height + 19, "STAGES", 12, theme.accent, { bold = true })
    ui.text(x + WIDTH - 14, bottom - height + 19, "Δv " .. format.speed(total), 12, theme.text, { align = "right" })
    local y, is_next = bottom - 6, true
    for index, stage in ipairs(frame.stages) do
        if index <= MOST_SHOWN then
            y = y - height_of(stage)
            draw_stage(x + 14, y, stage, is_next)
            is_next = not stage.number
        end
    end
end

return stages
