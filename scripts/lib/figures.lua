-- Reads figures as people type them. Each reader gives nil for what it cannot be sure of.

local figures = {}

---@type table<string, number?>
local SECONDS = { y = 365.25 * 86400, d = 86400, h = 3600, m = 60, min = 60, s = 1 }

-- A comma before exactly three digits parts thousands, and any other is a decimal point.
---@param text string
---@return number?
local function plain(text)
    local is_grouped = text:match("^%-?[1-9]%d?%d?,%d%d%d$") or text:match(",%d%d%d[,.]")
    return not text:find("x") and tonumber((text:gsub(",", is_grouped and "" or "."))) or nil
end

-- A number, perhaps with one of some units after it, each of which is given with what it multiplies by.
---@param text string
---@param units table<string, number?>
---@return number?
function figures.quantity(text, units)
    local digits, unit = text:match("^%s*(.*[%d.])%s*([%a/]*)%s*$")
    local value, factor = plain(digits or ""), unit == "" and 1 or units[unit or ""]
    return value and factor and value * factor
end

-- In seconds, from such as 90, 1:30 or 2d 4h.
---@param text string
---@return number?
function figures.duration(text)
    local total = 0.0
    local rest = text:gsub("([%d.,]+)%s*(%a+)%s*", function(figure, unit)
        total = total + (plain(figure) or 0 / 0) * (SECONDS[unit] or 0 / 0)
        return ""
    end)
    local clock = 0.0
    for part in (rest ~= "" and rest .. ":" or ""):gmatch("([^:]*):") do
        clock = clock * 60 + (plain(part) or 0 / 0)
    end
    total = total + clock
    return text ~= "" and not text:find("-", 1, true) and total == total and total or nil
end

return figures
