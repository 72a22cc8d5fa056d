//! The window and its input, on the main thread, which never waits for a service.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};

use apsis_kernel::Publisher;
use apsis_messages::{Button, Input, Viewport};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowId};

use super::{conductor, keys};
use crate::failure::Failure;
use crate::report::Report;
use crate::run::{Plan, STOP};

/// A touchpad's pixels that count as one line of a wheel.
const PIXELS_PER_LINE: f64 = 40.0;

const NO_DISPLAY: &str = "no window can be opened. Start Apsis from a desktop (X11 also needs the packages libxkbcommon-x11-0, \
                          libxcursor1, libxi6 and libxrandr2), or fly without one: apsis run orbit --headless";

/// What the conductor tells the main thread.
enum News {
    Started(Publisher),
    Ended,
}

/// Tells the main thread that the conductor has ended, even by a panic.
struct Farewell(EventLoopProxy<News>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.send_event(News::Ended);
    }
}

struct App {
    plan: Option<Plan>,
    proxy: EventLoopProxy<News>,
    window: Option<Arc<Window>>,
    bus: Option<Publisher>,
    conductor: Option<Result<JoinHandle<Result<Report, Failure>>, Failure>>,
}

pub(crate) fn fly(plan: Plan) -> Result<Report, Failure> {
    // winit panics where a display is there but one of its libraries is not.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let events = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(usual_hook);
    let events = events.ok().and_then(Result::ok).ok_or_else(|| Failure::input(NO_DISPLAY))?;

    let mut app = App { plan: Some(plan), proxy: events.create_proxy(), window: None, bus: None, conductor: None };
    let ran = events.run_app(&mut app);
    STOP.store(true, SeqCst);
    let conductor = app.conductor.take().ok_or_else(|| Failure::input(NO_DISPLAY))??;
    let report = conductor.join().map_err(|_| Failure::Flight("the host failed".into()))?;
    ran.map_err(|error| Failure::Flight(format!("the window was lost: {error}"))).and(report)
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop, plan: Plan) -> Result<JoinHandle<Result<Report, Failure>>, Failure> {
        let [width, height] = plan.viewport().size;
        let size: Size = if plan.options.size.is_some() {
            PhysicalSize::new(width, height).into()
        } else {
            LogicalSize::new(width, height).into()
        };
        let attributes = Window::default_attributes().with_title("Apsis").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(|_| Failure::input(NO_DISPLAY))?);
        self.window = Some(window.clone());
        let farewell = Farewell(self.proxy.clone());
        let conduct = move || conductor::conduct(&plan, window, |bus| drop(farewell.0.send_event(News::Started(bus))));
        thread::Builder::new().name("sequencer".into()).spawn(conduct).map_err(Failure::input)
    }

    fn send_viewport(&self) {
        if let Some((bus, window)) = self.bus.as_ref().zip(self.window.as_ref()) {
            bus.send(Viewport { size: window.inner_size().into(), scale: window.scale_factor() as f32 });
        }
    }
}

fn translate(event: WindowEvent) -> Option<Input> {
    Some(match event {
        WindowEvent::KeyboardInput { event, is_synthetic, .. }
            if !(event.repeat || is_synthetic && event.state.is_pressed()) =>
        {
            let PhysicalKey::Code(code) = event.physical_key else { return None };
            Input::Key { key: keys::name_of(code), down: event.state.is_pressed() }
        }
        WindowEvent::CursorMoved { position, .. } => Input::Pointer { x: position.x as f32, y: position.y as f32 },
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Right => Button::Right,
                MouseButton::Middle => Button::Middle,
                _ => return None,
            };
            Input::Button { button, down: state.is_pressed() }
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => Input::Wheel { lines },
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
            Input::Wheel { lines: (pixels.y / PIXELS_PER_LINE) as f32 }
        }
        WindowEvent::Focused(false) => Input::Blur,
        _ => return None,
    })
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(plan) = self.plan.take() {
            self.conductor = Some(self.open(events, plan).inspect_err(|_| events.exit()));
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, news: News) {
        match news {
            News::Started(bus) => {
                self.bus = Some(bus);
                self.send_viewport();
            }
            News::Ended => events.exit(),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => STOP.store(true, SeqCst),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.send_viewport(),
            event => self.bus.iter().zip(translate(event)).for_each(|(bus, input)| bus.send(input)),
        }
    }
}
