//! The camera of a lesson. It goes to what the step is about, and closes in while the work is done.

use storm_protocol::{Frame, Handling, ThingId, Viewpoint, Work};

use crate::Scene;

/// The camera stays on finished work for this long, so that its result is seen.
const LINGER_SECONDS: f32 = 1.0;
/// The least radius of the region that is shown, in metres. A trainee who has yet to act needs to see more of the
/// surroundings than one who watches.
const ACTING_RADIUS: f32 = 0.035;
const CHOOSING_RADIUS: f32 = 0.07;
const FETCHING_RADIUS: f32 = 0.2;

/// What the camera is on.
#[derive(Clone, PartialEq)]
enum Focus {
    /// The part and the site of some work, and whether that work is under way.
    Work(ThingId, Option<ThingId>, bool),
    Step(Vec<ThingId>),
}

#[derive(Default)]
pub(super) struct WorkCamera {
    shot: Option<(Focus, Viewpoint)>,
    idle_seconds: f32,
}

/// The work that a lesson shows: what its hint asks for, or else what is being done. The flag tells which.
pub(super) fn shown_work<'a>(
    scene: &'a Scene,
    frame: &'a Frame,
    actor: Option<ThingId>,
) -> Option<(&'a Work, bool)> {
    let lesson = frame.lesson.as_ref()?;
    let others = scene.stage.actors.iter().copied().filter(|_| lesson.is_watched || actor.is_none());
    let running = actor.into_iter().chain(others).find_map(|actor| scene.body(actor)?.work.as_deref());
    let work = lesson.next_work.as_ref().or(running).filter(|work| scene.body(work.part).is_some())?;
    Some((work, lesson.next_work.is_none()))
}

/// The things that a lesson's step is about, apart from those in somebody's hands.
pub(super) fn unheld_subjects(scene: &Scene, frame: &Frame) -> Vec<ThingId> {
    let subjects = frame.lesson.iter().flat_map(|lesson| &lesson.subjects).copied();
    subjects.filter(|thing| scene.body(*thing).is_some_and(|body| !body.is_held)).collect()
}

/// Whether work only picks a loose thing up, or puts one down.
fn is_fetching(scene: &Scene, work: &Work) -> bool {
    let is_loose = scene.assembly_of(work.part) == work.part && !scene.stage.thing(work.part).is_solid;
    work.handling == Handling::Put || (work.handling == Handling::Touch && work.tool.is_none() && is_loose)
}

impl WorkCamera {
    /// Returns None until there is something to show. With `holds_still`, no new shot begins.
    pub(super) fn view(
        &mut self,
        (scene, frame): (&Scene, &Frame),
        actor: Option<ThingId>,
        aspect: f32,
        seconds: f32,
        holds_still: bool,
    ) -> Option<Viewpoint> {
        let earlier = self.shot.as_ref().map(|(_, view)| *view);
        if holds_still {
            return earlier;
        }
        // Following every fetch would swing the camera to and fro.
        let work = shown_work(scene, frame, actor)
            .filter(|(work, is_running)| !(*is_running && is_fetching(scene, work)));
        self.idle_seconds = if work.is_some() { 0.0 } else { self.idle_seconds + seconds };
        let is_on = |focus: &Focus| self.shot.as_ref().is_some_and(|(shown, _)| shown == focus);
        if let Some((work, is_running)) = work {
            let focus = Focus::Work(work.part, work.site, is_running);
            let radius = match is_running {
                true => ACTING_RADIUS,
                false if is_fetching(scene, work) => FETCHING_RADIUS,
                false => CHOOSING_RADIUS,
            };
            let view = match earlier.filter(|_| is_on(&focus)) {
                Some(view) => scene.follow_work(view, work),
                None => scene.wider_work_view(work, radius, aspect, earlier),
            };
            self.shot = Some((focus, view));
        } else {
            let is_busy = actor.and_then(|actor| scene.body(actor)).is_some_and(|body| body.work.is_some());
            let is_guided = matches!(self.shot, Some((Focus::Work(.., false), _))) && is_busy;
            let subjects = unheld_subjects(scene, frame);
            // The first move begins at once, or it would begin just as the trainee points at something.
            let has_lingered = self.shot.is_none() || self.idle_seconds >= LINGER_SECONDS;
            let focus = Focus::Step(subjects.clone());
            if is_guided {
                self.idle_seconds = 0.0;
            } else if !is_on(&focus) && has_lingered {
                let view = scene.view_of_things(&subjects, actor, CHOOSING_RADIUS, aspect, earlier);
                self.shot = view.map(|view| (focus, view)).or(self.shot.take());
            }
        }
        self.shot.as_ref().map(|(_, view)| *view)
    }
}
