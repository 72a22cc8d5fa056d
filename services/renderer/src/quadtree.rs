//! Picks the pages of one body to draw from an eye, and those that it would draw if they were loaded.

use apsis_ground::{children, direction, roots, side_m};
use apsis_messages::{BodyFixed, PageKey, Vector};
use glam::{DVec2, DVec3};

/// The lowest and highest surface in a page.
pub(crate) type Span = [f64; 2];

/// A view of one body, in its axes.
pub(crate) struct Eye {
    pub(crate) position: Vector<BodyFixed>,
    /// The inward normals of the four sides of the field of view.
    pub(crate) sides: [Vector<BodyFixed>; 4],
    pub(crate) radius_m: f64,
    /// No ground is lower. This sphere is what hides the far side.
    pub(crate) lowest_m: f64,
    pub(crate) split_distance: f64,
    pub(crate) deepest_level: u8,
}

#[derive(Default)]
pub(crate) struct Choice {
    /// With their distances.
    pub(crate) drawn: Vec<(PageKey, f64)>,
    /// Every page of the tree that this view calls for, loaded or not.
    pub(crate) wanted: Vec<PageKey>,
}

impl Eye {
    /// `loaded` gives the span of a page that is ready to draw.
    pub(crate) fn choose(&self, loaded: &impl Fn(PageKey) -> Option<Span>) -> Choice {
        let mut choice = Choice::default();
        roots().for_each(|root| self.visit(root, [0.0; 2], true, loaded, &mut choice));
        choice
    }

    /// A page stands in for its children until all four are loaded. `guess` is the span of its nearest loaded ancestor.
    fn visit(
        &self,
        key: PageKey,
        guess: Span,
        may_draw: bool,
        loaded: &impl Fn(PageKey) -> Option<Span>,
        choice: &mut Choice,
    ) {
        choice.wanted.push(key);
        let own = loaded(key);
        let span = own.unwrap_or(guess);
        let Some(distance_m) = self.distance_if_seen(key, span) else { return };
        let wants_split =
            key.level < self.deepest_level && distance_m < self.split_distance * side_m(self.radius_m, key.level);
        let splits = wants_split && children(key).into_iter().all(|child| loaded(child).is_some());
        if may_draw && !splits && own.is_some() {
            choice.drawn.push((key, distance_m));
        }
        if wants_split {
            // Only the middle of a guess is trusted, or a page that spans a mountain range would split without end.
            let handed_down = if own.is_some() { span } else { [span[0].midpoint(span[1]); 2] };
            children(key)
                .into_iter()
                .for_each(|child| self.visit(child, handed_down, may_draw && splits, loaded, choice));
        }
    }

    fn distance_if_seen(&self, key: PageKey, [low, high]: Span) -> Option<f64> {
        let centre = direction(key, DVec2::splat(0.5)).xyz;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| direction(key, corner).xyz);
        let chord = corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f64::max);
        let angle = |chord: f64| 2.0 * (chord / 2.0).min(1.0).asin();
        let eye_m = self.position.length();
        let apart = (angle(self.position.unit().xyz.distance(centre)) - angle(chord)).max(0.0);

        let floor_m = self.radius_m + self.lowest_m.min(low);
        let horizon = |distance_m: f64| (floor_m / distance_m).min(1.0).acos();
        if apart > horizon(eye_m) + horizon(self.radius_m + high) {
            return None;
        }
        let middle: DVec3 = centre * (self.radius_m + low.midpoint(high)) - self.position.xyz;
        let reach_m = chord * (self.radius_m + high) + (high - low) / 2.0;
        if self.sides.iter().any(|side| side.xyz.dot(middle) < -reach_m) {
            return None;
        }
        let altitude_m = eye_m - self.radius_m;
        Some((apart * self.radius_m).hypot(altitude_m - altitude_m.clamp(low, high)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_drawn_covers_the_ground_below_once_whatever_has_loaded() {
        let below = Vector::new(DVec3::new(1.0, 0.999, 1.001).normalize());
        let position = below * (6.371e6 + 40.0);
        let eye = Eye {
            position,
            sides: [-below; 4],
            radius_m: 6.371e6,
            lowest_m: 0.0,
            split_distance: 1.0,
            deepest_level: 16,
        };
        for deepest_loaded in [0, 7, 16] {
            let choice = eye.choose(&|key| (key.level <= deepest_loaded).then_some([0.0; 2]));
            let covering = choice.drawn.iter().filter(|(key, _)| apsis_ground::locate(below, key.level).0 == *key);
            assert_eq!(covering.map(|(key, _)| key.level).collect::<Vec<_>>(), [deepest_loaded]);
            assert!(choice.wanted.iter().any(|key| key.level == 16) && choice.wanted.len() < 1000);
        }
    }
}
