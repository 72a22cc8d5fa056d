-- The game's colours, and the pieces that its panels are made of.

local theme = {
    panel = "#0b1220c8",
    solid = "#0b1220f4",
    track = "#ffffff22",
    text = "#eef3f8",
    dim = "#93a4b8",
    accent = "#5cc8ff",
    warm = "#ffb347",
    good = "#7ee2a8",
    bad = "#ff7a6b",
    target = "#7ee2a8",
    -- The path after each burn in turn.
    planned = { "#5cc8ff", "#e08cff", "#f2f27a" },
    ink = "#0b1220",
    margin = 14,
}

-- The colour of the path after so many burns.
---@param count integer
---@return string
function theme.after_burn(count)
    return count > 0 and theme.planned[(count - 1) % #theme.planned + 1] or theme.warm
end

-- It keeps the pointer, and the map's labels, off what is under it.
---@param x number
---@param y number
---@param width number
---@param height number
function theme.card(x, y, width, height)
    ui.cover(x, y, width, height)
    ui.rect(x, y, width, height, theme.panel, 8)
end

-- A small heading over a figure.
---@param x number
---@param y number
---@param label string
---@param value string
---@param size number
---@param align "left"|"centre"|"right"
---@param colour? string
function theme.reading(x, y, label, value, size, align, colour)
    ui.text(x, y, label, 10, theme.dim, { align = align })
    ui.text(x, y + 8 + size * 0.6, value, size, colour or theme.text, { align = align, bold = true })
end

-- A label on the left and its figure on the right.
---@param x number
---@param y number
---@param width number
---@param label string
---@param value string
---@param colour? string
function theme.row(x, y, width, label, value, colour)
    ui.text(x, y, label, 12, theme.dim)
    ui.text(x + width, y, value, 13, colour or theme.text, { align = "right" })
end

-- Returns whether it was clicked, and whether it is hovered. One that is `lit` shows a state that is on.
---@param x number
---@param y number
---@param width number
---@param height number
---@param label string
---@param lit? boolean
---@return boolean, boolean
function theme.button(x, y, width, height, label, lit)
    local clicked, hovered = ui.button(x, y, width, height)
    ui.rect(x, y, width, height, lit and theme.accent or hovered and "#ffffff48" or theme.track, 5)
    local size, colour = height > 30 and 15 or 11, lit and theme.ink or theme.text
    ui.text(x + width / 2, y + height / 2, label, size, colour, { align = "centre", bold = lit })
    return clicked, hovered
end

-- A button that can do nothing now.
---@param x number
---@param y number
---@param width number
---@param height number
---@param label string
function theme.idle_button(x, y, width, height, label)
    ui.rect(x, y, width, height, "#ffffff0c", 5)
    ui.text(x + width / 2, y + height / 2, label, 11, "#93a4b880", { align = "centre" })
end

return theme
