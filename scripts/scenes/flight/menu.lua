-- The pause menu, and the offer to try again after a crash.

local controls = require("scenes.flight.controls")
local theme = require("lib.theme")

local WIDTH, ROW = 280, 46

local ERRANDS = {
    { label = "Back to the start", kind = "restart" },
    { label = "Quick save", kind = "quick_save" },
    { label = "Load the quick save", kind = "quick_load" },
    { label = "Quit", kind = "quit" },
}

local menu = {}

---@param frame Frame
---@param state FlightState
function menu.draw(frame, state)
    local x = (frame.width - WIDTH) / 2
    if not frame.pace.paused then
        if frame.vessel.situation == "destroyed" and not state.hidden then
            theme.card(x, frame.height - 250, WIDTH, 58)
            if theme.button(x + 10, frame.height - 240, WIDTH - 20, 38, "Back to the start", true) then
                game.ask({ kind = "restart" })
            end
        end
        return
    elseif state.hidden then
        return
    end
    local height = 66 + ROW * (#ERRANDS + 1)
    local y = (frame.height - height) / 2
    ui.rect(0, 0, frame.width, frame.height, "#00000060")
    ui.rect(x, y, WIDTH, height, theme.ink .. "f0", 10)
    ui.text(frame.width / 2, y + 30, "PAUSED", 18, theme.text, { align = "centre", bold = true })
    if theme.button(x + 18, y + 56, WIDTH - 36, ROW - 8, "Resume", true) then
        controls.press(frame, state, "pause")
    end
    for index, errand in ipairs(ERRANDS) do
        if theme.button(x + 18, y + 56 + ROW * index, WIDTH - 36, ROW - 8, errand.label) then
            game.ask({ kind = errand.kind })
        end
    end
end

return menu
