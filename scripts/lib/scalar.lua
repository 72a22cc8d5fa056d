local scalar = {}

---@param value number
---@param low number
---@param high number
---@return number
function scalar.clamp(value, low, high)
    return value < low and low or value > high and high or value
end

return scalar
