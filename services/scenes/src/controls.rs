//! Turns raw input into the actions that the settings bind keys to.

use std::collections::{BTreeMap, BTreeSet};

use apsis_kernel::Inbox;
use apsis_messages::{Input, Settings};
use serde::Serialize;

/// What the player did since the last frame.
#[derive(Default, Serialize)]
pub(crate) struct Actions {
    /// In order.
    pressed: Vec<String>,
    /// The keys themselves, in order, for typing.
    keys: Vec<String>,
    /// Down now, or at any time since the last frame, so that the shortest tap counts.
    held: BTreeMap<String, bool>,
    /// Pixels dragged with a button down, and lines scrolled, outside the interface.
    drag: [f32; 2],
    wheel: f32,
}

#[derive(Default)]
pub(crate) struct Controls {
    down: BTreeSet<String>,
    /// In pixels.
    pub(crate) pointer: Option<[f32; 2]>,
    is_dragging: bool,
}

impl Controls {
    pub(crate) fn read(&mut self, inbox: &Inbox, settings: &Settings, is_over_interface: bool) -> Actions {
        let bound = |key: &str| {
            settings
                .keys
                .iter()
                .filter(|(_, keys)| keys.iter().any(|bound| bound == key))
                .map(|(action, _)| action.clone())
                .collect::<Vec<_>>()
        };
        let mut actions = Actions::default();
        if inbox.missed > 0 {
            self.down.clear();
        }
        for input in inbox.all::<Input>() {
            match input {
                Input::Key { key, down: true } if self.down.insert(key.clone()) => {
                    actions.pressed.extend(bound(key));
                    actions.keys.push(key.clone());
                }
                Input::Key { key, down: false } => drop(self.down.remove(key)),
                &Input::Pointer { x, y } => {
                    if let Some([from_x, from_y]) = self.pointer.replace([x, y]).filter(|_| self.is_dragging) {
                        actions.drag = [actions.drag[0] + x - from_x, actions.drag[1] + y - from_y];
                    }
                }
                Input::Button { down, .. } => self.is_dragging = *down && !is_over_interface,
                Input::Wheel { lines } if !is_over_interface => actions.wheel += lines,
                Input::Blur => (self.down, self.is_dragging) = (BTreeSet::new(), false),
                _ => {}
            }
        }
        let held = self.down.iter().flat_map(|key| bound(key)).chain(actions.pressed.iter().cloned());
        actions.held = held.map(|action| (action, true)).collect();
        actions
    }
}
