//! Somebody who watches a participant. A spectator has no seat and only reads the session, so cannot change the run.

use std::sync::Arc;

use storm_protocol::{Frame, Stage};
use storm_world::{ObjectId, Problem};

use super::Session;
use crate::presenter::thing_id;
use crate::view::View;
use crate::{ContentVersion, Presenter};

pub struct Spectator {
    /// Its one actor is the one who is watched.
    pub stage: Arc<Stage>,
    actor: ObjectId,
    presenter: Arc<Presenter>,
    /// Stands in for the participant's own view while they have no window.
    view: View,
}

impl Session<'_> {
    /// Makes a spectator of whoever plays the role. If the scenario lacks the language, the run's own is used.
    pub fn spectator(&self, role: &str, language: &str) -> Result<Spectator, Problem> {
        let version = self.version();
        let (scenario, world) = (&version.scenario, &version.initial.world);
        let actor = ContentVersion::find_player(scenario, role)?;
        let presenter = match version.trainee_localizer(language) {
            Ok(localizer) if localizer.language.tag != version.localizer.language.tag => {
                version.presenter_for(&[actor], &localizer)
            }
            _ => version.presenter().clone(),
        };
        let thing = thing_id(world, actor);
        let stage = Arc::new(Stage { actors: thing.into_iter().collect(), ..Stage::clone(&presenter.stage) });
        let mut view = View::default();
        view.reset(thing);
        Ok(Spectator { stage, actor, presenter, view })
    }

    /// What the participant sees, with the hint that they have been given, in the spectator's language.
    pub fn spectate(&self, spectator: &Spectator) -> Frame {
        let seat = self.seats.iter().find(|seat| seat.has_window && seat.actor == Some(spectator.actor));
        let mut frame = self.panels_of(seat.map_or(&spectator.view, |seat| &seat.view), &spectator.presenter);
        frame.bodies = spectator.presenter.frame(self.shown().world()).bodies;
        (frame.clock.is_locked, frame.clock.is_present_only) = (true, true);
        frame.lesson.iter_mut().for_each(|lesson| lesson.offers_help = false);
        frame
    }
}
