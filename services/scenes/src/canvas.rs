//! The `ui` table that scenes draw with. Lengths are points, from the top left.

use apsis_messages::Colour;
use egui::{Align, Align2, Color32, FontFamily, FontId, Pos2, Rect, Sense, Shape, Stroke, pos2, vec2};
use mlua::{AppDataRefMut, FromLua, FromLuaMulti, IntoLuaMulti, Lua, Table, Value};

pub(crate) const BOLD: &str = "bold";

/// What one frame is drawn on.
pub(crate) struct Canvas {
    ui: egui::Ui,
    pub(crate) has_pointer: bool,
}

impl Canvas {
    pub(crate) fn new(ui: egui::Ui) -> Self {
        Self { ui, has_pointer: false }
    }

    pub(crate) fn size(&self) -> [f32; 2] {
        self.ui.max_rect().size().into()
    }
}

struct Ink(Color32);

impl FromLua for Ink {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let Colour([red, green, blue, alpha]) = String::from_lua(value, lua)?.parse().map_err(mlua::Error::runtime)?;
        Ok(Self(Color32::from_rgba_unmultiplied(red, green, blue, alpha)))
    }
}

fn points(flat: &[f32]) -> Vec<Pos2> {
    flat.as_chunks::<2>().0.iter().map(|point| Pos2::from(*point)).collect()
}

fn rect(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(x, y), vec2(width, height))
}

fn add<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    table: &Table,
    name: &str,
    draw: impl Fn(&mut Canvas, A) -> mlua::Result<R> + 'static,
) -> mlua::Result<()> {
    let function = lua.create_function(move |lua, arguments| {
        let canvas: Option<AppDataRefMut<Canvas>> = lua.app_data_mut();
        draw(&mut *canvas.ok_or_else(|| mlua::Error::runtime("`ui` can be used only from `draw`"))?, arguments)
    })?;
    table.set(name, function)
}

pub(crate) fn api(lua: &Lua) -> mlua::Result<Table> {
    let ui = lua.create_table()?;
    let paint = |canvas: &Canvas, shape: Shape| {
        canvas.ui.painter().add(shape);
        Ok(())
    };
    add(lua, &ui, "rect", move |canvas, (x, y, width, height, Ink(ink), radius): (_, _, _, _, _, Option<f32>)| {
        paint(canvas, Shape::rect_filled(rect(x, y, width, height), radius.unwrap_or(0.0), ink))
    })?;
    add(lua, &ui, "circle", move |canvas, (x, y, radius, Ink(ink), width): (_, _, f32, _, Option<f32>)| {
        let ring = |width| Shape::circle_stroke(pos2(x, y), radius, Stroke::new(width, ink));
        paint(canvas, width.map_or_else(|| Shape::circle_filled(pos2(x, y), radius, ink), ring))
    })?;
    add(lua, &ui, "line", move |canvas, (flat, Ink(ink), width): (Vec<f32>, _, f32)| {
        paint(canvas, Shape::line(points(&flat), Stroke::new(width, ink)))
    })?;
    add(lua, &ui, "polygon", move |canvas, (flat, Ink(ink)): (Vec<f32>, _)| {
        paint(canvas, Shape::convex_polygon(points(&flat), ink, Stroke::NONE))
    })?;
    add(lua, &ui, "text", text)?;
    add(lua, &ui, "button", |canvas, (x, y, width, height): (f32, f32, f32, f32)| {
        let response = canvas.ui.allocate_rect(rect(x, y, width, height), Sense::CLICK);
        canvas.has_pointer |= response.contains_pointer();
        Ok((response.clicked(), response.hovered()))
    })?;
    add(lua, &ui, "slider", |canvas, (x, y, width, height): (f32, f32, f32, f32)| {
        let response = canvas.ui.allocate_rect(rect(x, y, width, height), Sense::CLICK | Sense::DRAG);
        canvas.has_pointer |= response.contains_pointer();
        Ok(response.interact_pointer_pos().map(|pointer| ((pointer.x - x) / width).clamp(0.0, 1.0)))
    })?;
    Ok(ui)
}

/// Draws text whose first line has its middle at `y`, and returns its width and height.
fn text(
    canvas: &mut Canvas,
    (x, y, text, size, Ink(ink), style): (f32, f32, String, f32, Ink, Option<Table>),
) -> mlua::Result<(f32, f32)> {
    let option = |name| style.as_ref().map_or(Ok(Value::Nil), |style| style.get::<Value>(name));
    let family = if option("bold")?.as_boolean() == Some(true) {
        FontFamily::Name(BOLD.into())
    } else {
        FontFamily::Proportional
    };
    let align = match option("align")?.as_string().map(|align| align.to_string_lossy()).as_deref() {
        Some("right") => Align::Max,
        Some("centre") => Align::Center,
        _ => Align::Min,
    };
    let wrap = style.as_ref().map(|style| style.get::<Option<f32>>("wrap")).transpose()?.flatten();
    let painter = canvas.ui.painter();
    let galley = painter.layout(text, FontId::new(size.clamp(1.0, 200.0), family), ink, wrap.unwrap_or(f32::INFINITY));
    let (extent, line_height) = (galley.size(), galley.size().y / galley.rows.len().max(1) as f32);
    painter.galley(Align2([align, Align::Min]).anchor_size(pos2(x, y - line_height / 2.0), extent).min, galley, ink);
    Ok((extent.x, extent.y))
}
