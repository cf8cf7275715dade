//! Proposes and scores the cameras of a whole film, once the run is known. It needs no graphics.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use storm_protocol::{Stage, StoryScene, TICKS_PER_SECOND, ThingId, Viewpoint};

use super::SHORTEST_SHOT;
use super::attention::{Attention, Subject, smooth_track};
use super::cutting::Segment;
use super::footage::{Footage, Reel};
use super::obstacles::Obstacles;
use super::scoring::ViewScorer;
use super::setups::Setup;
use crate::angle::Angle;
use crate::scene::Scene;

/// In seconds: how often views are scored, and the spacing of the points where a cut may fall.
const SAMPLE_SECONDS: f64 = 0.17;
const SLOT_SECONDS: f64 = 0.5;
/// In metres. Every generated camera is nearer to its subject than this.
const MAX_CAMERA_DISTANCE: f32 = 22.0;
/// In metres and in metres a second. A subject that moves further than these allow between two pictures has
/// been teleported.
const JUMP_DISTANCE: f32 = 3.0;
const MAX_SUBJECT_SPEED: f32 = 10.0;

/// A run, and how it is to be filmed.
pub struct FilmEditor<'a> {
    pub stage: Arc<Stage>,
    /// It is called once for each pass over the run.
    pub frames: &'a dyn Fn() -> Reel<'a>,
    pub ticks: Range<u64>,
    pub showings: Vec<StoryScene>,
    /// Pictures per second.
    pub rate: u32,
    pub aspect: f32,
    /// A fixed choice of camera. If there is one, the film has no cuts.
    pub angle: Option<Angle>,
}

/// The camera and the titles for one picture of a film.
#[derive(Clone)]
pub struct FilmFrame {
    pub tick: f64,
    /// The shot's number, from 1.
    pub shot: usize,
    pub kind: &'static str,
    pub view: Viewpoint,
    /// The step that the camera is on.
    pub showing: Option<Arc<StoryScene>>,
    pub head: Vec3,
    pub partner: Option<(ThingId, Vec3)>,
    pub place: Option<ThingId>,
    /// Whether to show the place's name, because it differs from the previous shot's.
    pub names_place: bool,
}

impl FilmEditor<'_> {
    pub fn pictures(&self) -> usize {
        ((self.ticks.end - self.ticks.start) * u64::from(self.rate)).div_ceil(TICKS_PER_SECOND.into()).max(1)
            as usize
    }

    fn tick_of(&self, picture: usize) -> f64 {
        self.ticks.start as f64 + picture as f64 * f64::from(TICKS_PER_SECOND) / f64::from(self.rate)
    }

    pub fn pictures_in(&self, seconds: f64) -> usize {
        (seconds * f64::from(self.rate)).ceil().max(1.0) as usize
    }

    fn for_each_scene(&self, mut look: impl FnMut(usize, &Scene)) {
        let mut scene = Scene::new(self.stage.clone());
        let mut footage = Footage::new((self.frames)());
        for picture in 0..self.pictures() {
            footage.advance(&mut scene, self.tick_of(picture));
            look(picture, &scene);
        }
    }

    /// The step that each picture shows. The first step also takes the pictures before it, and the last shot
    /// is never too short.
    fn schedule(&self) -> Vec<Arc<StoryScene>> {
        let mut attention = Attention::default();
        let mut shown: Vec<Arc<StoryScene>> = Vec::new();
        let last_cut = self.pictures().saturating_sub(self.pictures_in(SHORTEST_SHOT));
        for picture in 0..self.pictures() {
            let current = attention.update(self.tick_of(picture), &self.showings);
            let kept = shown.last().filter(|last| picture > last_cut || Some(&***last) == current).cloned();
            if let Some(showing) = kept.or_else(|| current.cloned().map(Arc::new)) {
                shown.resize(picture + 1, showing);
            }
        }
        shown
    }

    /// Chooses the camera for each picture.
    pub fn edit(&self) -> Vec<FilmFrame> {
        let shown = self.schedule();
        let angle = self.angle.unwrap_or_default();
        let mut subjects = Vec::new();
        let mut film: Vec<FilmFrame> = Vec::new();
        let is_cut = self.angle.is_none() && !shown.is_empty();
        self.for_each_scene(|picture, scene| {
            let subject = shown.get(picture).map(|showing| Subject::of(scene, showing));
            let kept = film.last().filter(|_| angle.followed().is_none());
            let view = kept.map_or_else(|| angle.viewpoint(scene, self.aspect), |last| last.view);
            film.push(FilmFrame {
                tick: self.tick_of(picture),
                shot: 1,
                kind: "fixed",
                view,
                showing: shown.get(picture).cloned(),
                head: subject.map_or(view.target, |subject| subject.head),
                partner: subject.and_then(|subject| subject.partner).map(|(thing, at, _)| (thing, at)),
                place: subject.and_then(|subject| subject.place),
                names_place: false,
            });
            subjects.extend(subject);
        });
        if is_cut {
            let mut segments = self.segments(&shown, &mut subjects);
            self.score(&mut segments, &subjects);
            for (number, (pictures, setup)) in (1..).zip(self.cut(&segments, &subjects)) {
                let before = pictures.start.checked_sub(1).and_then(|last| film[last].place);
                for picture in pictures {
                    let film_frame = &mut film[picture];
                    film_frame.shot = number;
                    film_frame.kind = setup.kind.name();
                    film_frame.view = setup.view(&subjects[picture]);
                    film_frame.names_place = film_frame.place != before;
                }
            }
        }
        film
    }

    /// Splits the film into one segment for each step, and smooths the subject's aim within each.
    fn segments(&self, shown: &[Arc<StoryScene>], subjects: &mut [Subject]) -> Vec<Segment> {
        let mut start: usize = 0;
        let segment = |run: &[Arc<StoryScene>]| {
            let pictures = start..start + run.len();
            start = pictures.end;
            let track = &mut subjects[pictures.clone()];
            smooth_track(track, self.pictures_in(0.45), JUMP_DISTANCE + MAX_SUBJECT_SPEED / self.rate as f32);
            let slots = (pictures.len() / self.pictures_in(SLOT_SECONDS)).max(1);
            let setups = self.propose(track);
            let slots = (0..slots)
                .map(|slot| (pictures.start + slot * pictures.len() / slots, vec![0.0; setups.len()]));
            Segment { slots: slots.collect(), setups, pictures }
        };
        shown.chunk_by(Arc::ptr_eq).map(segment).collect()
    }

    fn propose(&self, track: &[Subject]) -> Vec<Setup> {
        let last = &track[track.len() - 1];
        let travels = track.iter().any(|subject| subject.aim.distance(last.aim) > 2.0);
        // Cameras stand where the subject ends up, and at a few spots on its way there.
        let mut anchors = vec![last];
        for subject in track.iter().rev() {
            let differs = |other: &&Subject| {
                other.aim.distance(subject.aim) > 4.0 || (other.is_moving && !subject.is_moving)
            };
            if anchors.len() < 5 && anchors.iter().all(differs) {
                anchors.push(subject);
            }
        }
        anchors.extend(track.first().filter(|_| anchors.len() == 5));
        let mut setups: Vec<Setup> = anchors.iter().flat_map(|anchor| Setup::standing(anchor)).collect();
        setups.extend(Setup::wide(last, false));
        if travels {
            setups.extend(Setup::following(last).chain(Setup::wide(last, true)));
        } else if track.iter().all(|subject| subject.aim.distance(last.aim) < 0.45) {
            setups = setups.into_iter().map(|setup| setup.locked(last)).collect();
        }
        let is_near =
            |setup: &Setup| track.iter().any(|subject| setup.distance(subject) < 2.0 * MAX_CAMERA_DISTANCE);
        setups.extend(Setup::authored(&self.stage).filter(is_near));
        setups
    }

    fn score(&self, segments: &mut [Segment], subjects: &[Subject]) {
        let mut seen = BTreeSet::new();
        let mut segment_index: usize = 0;
        let every = self.pictures_in(SAMPLE_SECONDS);
        self.for_each_scene(|picture, scene| {
            segment_index += usize::from(picture == segments[segment_index].pictures.end);
            let Segment { pictures, setups, slots } = &mut segments[segment_index];
            let subject = &subjects[picture];
            let needs_wide = (picture == 0 || subject.place.is_some()) && seen.insert(subject.place);
            let is_sampled = (picture - pictures.start).is_multiple_of(every) || picture + 1 >= pictures.end;
            if !is_sampled && !needs_wide {
                return;
            }
            let reach = setups.iter().map(|setup| setup.distance(subject)).fold(0.0, f32::max) + 1.0;
            let obstacles = Obstacles::around(scene, subject.head, reach);
            let scorer = ViewScorer { obstacles, subject, aspect: self.aspect, needs_wide };
            let slot = slots.partition_point(|(start, _)| *start <= picture) - 1;
            for (cost, setup) in slots[slot].1.iter_mut().zip(setups) {
                *cost += scorer.cost(setup) * every as f32 / self.rate as f32;
            }
        });
    }
}
