-- A click on the map opens a short menu for what is under it.

local clamp = require("lib.scalar").clamp
local labels = require("scenes.map.labels")
local plan = require("scenes.map.plan")
local theme = require("lib.theme")
local view = require("scenes.map.view")

local WIDTH, ROW = 150, 28

---@class PickMenu
---@field x number
---@field y number
---@field title string
---@field time? Time For a point of a path.
---@field thing? Target

local picker = {}

---@param thing Target
---@return Target
local function copy(thing)
    return { kind = thing.kind, name = thing.name, id = thing.id }
end

---@param frame Frame
---@param own MapState
---@param menu PickMenu
---@return {label: string, act: fun()}[]
local function choices(frame, own, menu)
    local moment, thing, target = menu.time, menu.thing, frame.guidance.orders.target
    if moment and not frame.playback then
        return {
            {
                label = "Add a burn",
                act = function()
                    plan.add(frame, own, moment)
                end,
            },
            {
                label = "Warp here",
                act = function()
                    game.send({ kind = "warp_to", time = moment })
                end,
            },
        }
    elseif not thing then
        return {}
    end
    ---@type {label: string, act: fun()}[]
    local list = {
        {
            label = "Focus",
            act = function()
                view.look_at(frame, own, copy(thing))
            end,
        },
    }
    if thing.id == frame.vessel.id or frame.playback then
        return list
    elseif target and target.name == thing.name and target.id == thing.id then
        list[2] = {
            label = "Clear the target",
            act = function()
                game.send({ kind = "target" })
            end,
        }
    else
        list[2] = {
            label = "Set as target",
            act = function()
                game.send({ kind = "target", target = thing })
            end,
        }
    end
    if thing.kind == "vessel" then
        list[3] = {
            label = "Fly it",
            act = function()
                game.send({ kind = "switch", vessel = thing.id })
            end,
        }
    end
    return list
end

---@param pin Pin
---@param pointer Pointer
---@return PickMenu
local function menu_for(pin, pointer)
    local thing = pin.vessel and { kind = "vessel", id = pin.vessel } or { kind = "body", name = pin.body }
    return {
        x = pointer.x,
        y = pointer.y,
        title = labels.describe(pin),
        time = pin.time,
        thing = not pin.time and thing or nil,
    }
end

---@param frame Frame
---@param own MapState
---@param pointer? Pointer Absent while something else has it.
---@param pin? Pin What it is on.
function picker.draw(frame, own, pointer, pin)
    local menu = own.menu
    if menu then
        local list = choices(frame, own, menu)
        local width, height = math.max(WIDTH, ui.text(0, 0, menu.title, 12, "#00000000") + 20), 32 + ROW * #list
        local x, y = clamp(menu.x + 12, 0, frame.width - width), clamp(menu.y - 12, 0, frame.height - height)
        ui.rect(x, y, width, height, theme.solid, 8)
        ui.cover(x, y, width, height)
        ui.text(x + 10, y + 15, menu.title, 12, theme.text)
        for index, choice in ipairs(list) do
            if theme.button(x + 6, y + 2 + ROW * index, width - 12, ROW - 4, choice.label) then
                own.menu = nil
                choice.act()
            end
        end
    end
    if not pointer or ui.pointer().taken then
        return
    elseif pin and (pin.kind ~= "body" or pin.size < 0.02) then
        ui.circle(pin.at[1] * frame.width, pin.at[2] * frame.height, pin.kind == "path" and 6 or 12, theme.text, 1.5)
    end
    if pointer.clicked then
        own.menu = pin and menu_for(pin, pointer)
        own.burn = (pin or menu) and own.burn or nil
    end
end

return picker
