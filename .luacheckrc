std = "lua54"
max_line_length = 120
read_globals = { "game", "conics", math = { fields = { "pow" } } }

files["scripts/scenes"].read_globals = { "ui" }
files["scripts/lib/theme.lua"].read_globals = { "ui" }
-- These only declare.
files["scripts/types"] = { globals = { "game", "conics", "ui", "math" }, unused_args = false }
