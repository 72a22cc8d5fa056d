//! Puts a new vessel where its scenario says.

use apsis_astro::{State, direction_of, level_axes};
use apsis_kernel::Error;
use apsis_messages::{NewVessel, Part, Place, Rotation, Time, Vector, VesselId};

use crate::surroundings::Surroundings;
use crate::vessel::Vessel;

/// Whether every part is listed after its parent.
pub(crate) fn is_ordered(parts: &[Part]) -> bool {
    parts.iter().enumerate().all(|(index, part)| part.parent.is_none_or(|parent| parent < index))
}

pub(crate) fn place(
    id: VesselId,
    new: &NewVessel,
    time: Time,
    surroundings: &mut Surroundings,
) -> Result<Vessel, Error> {
    let body = surroundings
        .ephemeris
        .system()
        .index_of(&new.body)
        .ok_or_else(|| format!("there is no body `{}`", new.body))?;
    if new.parts.is_empty() || !is_ordered(&new.parts) {
        return Err(format!("`{}` must have parts, each listed after its parent", new.name).into());
    }
    let mut vessel = Vessel::new(id, new.name.clone(), new.parts.clone(), body);
    vessel.controls.assist = vessel.can_be_flown();
    let orientation = surroundings.orientation(body, time);

    match new.place {
        Place::Space { position_m, velocity_m_s } => {
            let nose = Vector::new(velocity_m_s.xyz.try_normalize().unwrap_or(position_m.unit().xyz));
            let [left, top, _] = level_axes(nose, position_m.unit());
            let given = State { position: position_m, velocity: velocity_m_s };
            let (nearest, state) = surroundings.ephemeris.nearest_body(body, time, given);
            (vessel.body, vessel.position, vessel.velocity) = (nearest, state.position, state.velocity);
            vessel.attitude = Rotation::from_axes(-left, nose, top);
        }
        Place::Ground { latitude_deg, longitude_deg } => {
            let [east, north, up] = level_axes(direction_of(latitude_deg, longitude_deg), Vector::Z);
            let radius_m = surroundings.body(body).radius_m;
            let lowest = vessel.parts.iter().min_by(|a, b| a.position_m.xyz.y.total_cmp(&b.position_m.xyz.y));
            let (base_y, foot_m) = lowest.map_or((0.0, 0.0), |part| (part.position_m.xyz.y, part.kind.base_radius_m));
            // It starts on the highest ground under its rim, and settles from there.
            let mut ground = surroundings.ground(body, up)?;
            for side in [east, north, -east, -north] {
                ground.height_m =
                    ground.height_m.max(surroundings.ground(body, up * radius_m + side * foot_m)?.height_m);
            }
            vessel.position =
                orientation.rotation * up * (radius_m + ground.height_m + vessel.mass.centre_m.xyz.y - base_y);
            vessel.attitude = orientation.rotation * Rotation::from_axes(east, up, -north);
            vessel.velocity = orientation.velocity_at(vessel.position);
            vessel.spin = vessel.attitude.inverse() * orientation.angular_velocity;
            (vessel.footing, vessel.ground_m) = (Some(ground.footing), ground.height_m);
        }
    }
    Ok(vessel)
}
