//! Writes a session's inputs, reports, samples and hashes to its recording.
use std::fs::File;

use storm_language::Localizer;
use storm_pack::Archive;
use storm_procedure::{Formula, Progress};
use storm_recording::{
    Attempt, Content, Entry, FORMAT, Header, Member, Outline, OutlineStep, Plot, Receipt, RecordedEvent,
    Writer,
};
use storm_sim::{Input, SimState};
use storm_world::{Audience, Problem, TICKS_PER_SECOND};

use super::inputs::to_recorded;
use crate::lesson::depth;
use crate::narration::narrate;
use crate::{ContentVersion, LessonEvent, Report, Session, json};

const TICKS_PER_SAMPLE: u64 = 3;
/// A world with up to this many objects is hashed once a second, and a larger world proportionally less
/// often.
const OBJECTS_PER_HASH: u64 = 500;

pub(crate) struct Recorder {
    writer: Writer,
    pub(crate) header: Header,
    /// A running summary of the entries, if the options ask for it.
    pub(crate) attempt: Option<Attempt>,
    /// The members in the latest `Team` entry.
    pub(super) members: Vec<Member>,
    /// The tick that the recording has reached.
    tick: u64,
    /// The latest sample's values. If they have repeated since they were written, also the tick of the last
    /// repeat.
    sample: (Vec<Option<f64>>, Option<u64>),
    pub(super) standing: storm_recording::Standing,
}

impl Recorder {
    pub(super) fn new(writer: Writer, header: Header, tick: u64) -> Self {
        Self {
            writer,
            header,
            attempt: None,
            members: Vec::new(),
            tick,
            sample: Default::default(),
            standing: Default::default(),
        }
    }

    pub(crate) fn add(&mut self, entry: &Entry) {
        self.writer.add(entry);
        self.attempt.iter_mut().for_each(|attempt| attempt.add(entry));
    }

    pub(super) fn has_left(&self, id: &str) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.has_left(id))
    }

    /// Records a `Back` entry if the run continues from another tick than the recording has reached.
    fn sync_tick(&mut self, tick: u64) {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.sample = Default::default();
            self.add(&Entry::Back { tick });
        }
    }

    fn content(&mut self, version: &ContentVersion, tick: u64) -> Result<Content, Problem> {
        let mut sources = version.scenario.sources.clone();
        sources.merge(&version.presenter().sources);
        let Archive { main, files } = Archive::of(&version.scenario.file, &sources)?;
        Ok(Content {
            tick,
            main,
            files: files.into_iter().map(|(path, bytes)| (path, self.writer.add_file(&bytes))).collect(),
        })
    }

    fn outline(&mut self, state: &SimState, localizer: &Localizer, played: Vec<String>) {
        let Some(progress) = &state.progress else { return };
        let procedure = progress.procedure();
        let step = |(position, step): (usize, &storm_procedure::Step)| {
            Some(OutlineStep {
                id: step.id.clone(),
                text: localizer.localize(&progress.say(position, &state.world)?),
                depth: depth(procedure, position),
                is_group: !step.is_leaf(),
                is_optional: procedure
                    .with_ancestors(position)
                    .any(|group| procedure.steps[group].is_optional),
                role: step
                    .role
                    .filter(|_| procedure.roles.len() > 1)
                    .map(|role| localizer.word(&procedure.roles[role].name)),
                picture: step.picture,
            })
        };
        let plot = |(title, formula): &(storm_procedure::TextFormula, Formula)| Plot {
            title: localizer.localize(&progress.fill(title, &state.world)),
            unit: formula.expression.value_type().unit.symbol(),
        };
        let outline = Outline {
            steps: procedure.steps.iter().enumerate().filter_map(step).collect(),
            plots: procedure.plots.iter().map(plot).collect(),
            pictures: procedure
                .pictures
                .iter()
                .map(|picture| (picture.media_type.to_owned(), self.writer.add_file(&picture.bytes)))
                .collect(),
            played,
        };
        self.add(&Entry::Outline(outline));
    }

    /// Samples the plots. For a run of equal values, only the first and last samples are written.
    fn sample(&mut self, state: &SimState, progress: &Progress, audience: Audience) {
        let read = |(_, plot): &(_, Formula)| {
            let si = progress.value(plot, &state.world, audience).ok()?.as_number();
            storm_world::format_number(plot.expression.value_type().unit.value_in_unit(si)).parse().ok()
        };
        let values: Vec<Option<f64>> = progress.procedure().plots.iter().map(read).collect();
        if values == self.sample.0 {
            return self.sample.1 = Some(state.tick());
        }
        if let (earlier, Some(tick)) = std::mem::replace(&mut self.sample, (values.clone(), None)) {
            self.add(&Entry::Sample { tick, values: earlier });
        }
        self.add(&Entry::Sample { tick: state.tick(), values });
    }
}

impl Session<'_> {
    /// Must be called before the session has ticked or reported anything.
    pub(crate) fn start_recording(&mut self, file: File) -> Result<(), Problem> {
        let version = self.version();
        let header = Header {
            storm_recording: FORMAT,
            storm: env!("CARGO_PKG_VERSION").to_owned(),
            id: storm_recording::fresh_id(),
            started: storm_recording::now(),
            scenario: version.scenario.name(),
            title: version.title(&version.localizer),
            seed: self.world().seed(),
            mode: self.options.mode.name().to_owned(),
            language: version.localizer.language.tag.clone(),
            players: self.options.players.clone(),
            trainee: self.options.trainee.clone(),
        };
        let mut recorder = Recorder::new(Writer::start(file, &header), header, 0);
        recorder.attempt = self.options.tracks_attempt.then(|| Attempt::new(&recorder.header));
        self.continue_recording(recorder)
    }

    /// Records a start at tick 0, in a recording that already has its header.
    pub(crate) fn continue_recording(&mut self, mut recorder: Recorder) -> Result<(), Problem> {
        let content = recorder.content(self.version(), 0)?;
        recorder.add(&Entry::Start(content));
        recorder.outline(self.state(), &self.version().localizer, self.played_roles());
        (recorder.tick, recorder.sample, recorder.standing) = Default::default();
        recorder.add(&Entry::Hash { tick: 0, hash: self.hash() });
        self.recorder = Some(recorder);
        self.record_standing();
        Ok(())
    }

    fn played_roles(&self) -> Vec<String> {
        self.version().players.iter().map(|actor| self.localized_role(*actor)).collect()
    }

    pub(crate) fn record_tick(&mut self, input: &Input) {
        let (Some(recorder), state) = (&mut self.recorder, self.simulation.state()) else { return };
        let tick = state.tick();
        recorder.sync_tick(tick - 1);
        recorder.tick = tick;
        if !input.is_empty() {
            recorder.add(&Entry::Input(to_recorded(input, state)));
        }
        if let Some(progress) =
            state.progress.as_ref().filter(|_| tick.is_multiple_of(TICKS_PER_SAMPLE) || tick == 1)
        {
            // A debrief is read afterwards, when there is nothing left to give away.
            recorder.sample(state, progress, Audience::Author);
        }
        let interval = u64::from(TICKS_PER_SECOND)
            * (state.world.content().objects.len() as u64).div_ceil(OBJECTS_PER_HASH).max(1);
        if tick.is_multiple_of(interval) {
            recorder.add(&Entry::Hash { tick, hash: self.simulation.hash() });
        }
    }

    pub(crate) fn record_report(&mut self, tick: u64, report: &Report) {
        let localizer = &self.history.version_at(self.simulation.world().tick()).localizer;
        let Some(recorder) = &mut self.recorder else { return };
        let millis = recorder.writer.millis();
        let to_event = |report: &Report, member: Option<&Member>| RecordedEvent {
            tick,
            millis,
            json: json::event_about(member.map(|member| member.actor.clone()), tick, report, localizer),
            line: narrate(report, localizer).map(|(tone, words)| match member {
                Some(member) => (tone, format!("{} – {words}", member.name)),
                None => (tone, words),
            }),
        };
        match report {
            // A team has no score, so an outcome is recorded for each member.
            Report::Lesson(LessonEvent::Outcome(standing)) if !standing.members.is_empty() => {
                for (seat, member) in recorder.members.clone().iter().enumerate() {
                    if !recorder.has_left(&member.id) {
                        let outcome = Report::Lesson(LessonEvent::Outcome(standing.for_member(seat)));
                        recorder.add(&Entry::Event(to_event(&outcome, Some(member))));
                    }
                }
            }
            _ => recorder.add(&Entry::Event(to_event(report, None))),
        }
    }

    pub(crate) fn record_standing(&mut self) {
        let Some(entry) = self.recorder.as_ref().and_then(|_| self.standing_entry()) else { return };
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| {
            entry != storm_recording::Standing { tick: entry.tick, ..recorder.standing.clone() }
        }) {
            recorder.standing = entry.clone();
            recorder.add(&Entry::Standing(entry));
        }
    }

    /// Records that the run has been rewound to its current tick.
    pub(crate) fn record_rewind(&mut self) {
        let tick = self.world().tick();
        self.recorder.iter_mut().for_each(|recorder| recorder.sync_tick(tick));
        self.record_standing();
    }

    pub(crate) fn record_reload(&mut self) {
        let tick = self.world().tick();
        let version = self.version().clone();
        let played = self.played_roles();
        let Some(recorder) = &mut self.recorder else { return };
        recorder.sync_tick(tick);
        match recorder.content(&version, tick) {
            Ok(content) => recorder.add(&Entry::Reload(content)),
            Err(problem) => tracing::error!("the recording lacks this reload: {problem}"),
        }
        recorder.outline(self.simulation.state(), &version.localizer, played);
        self.record_standing();
    }

    pub(crate) fn record_load(&mut self, bytes: &[u8]) {
        let tick = self.world().tick();
        if let Some(recorder) = &mut self.recorder {
            let save = recorder.writer.add_file(bytes);
            (recorder.tick, recorder.sample) = (tick, Default::default());
            recorder.add(&Entry::Load { tick, save });
        }
        self.record_standing();
    }

    pub(crate) fn flush_recording(&mut self) {
        self.recorder.iter_mut().for_each(|recorder| recorder.writer.flush());
    }

    /// Why the recording has stopped, if it has.
    pub fn recording_error(&self) -> Option<String> {
        self.recorder.as_ref()?.writer.error().map(ToString::to_string)
    }

    pub(crate) fn recorded_bytes(&self) -> u64 {
        self.recorder.as_ref().map_or(0, |recorder| recorder.writer.length())
    }

    /// Marks a point that the run can be resumed from, and returns once the mark is on the disk.
    pub(crate) fn commit(&mut self, receipts: Vec<Receipt>) -> Result<(), String> {
        let tick = self.world().tick();
        self.record_rewind();
        if let Some(recorder) = &mut self.recorder {
            receipts.into_iter().for_each(|receipt| recorder.add(&Entry::Receipt(receipt)));
            recorder.add(&Entry::Mark { tick });
            recorder.writer.sync();
        }
        self.recording_error().map_or(Ok(()), Err)
    }

    /// The recording's header and running summary, if the options ask for the summary.
    pub(crate) fn attempt(&self) -> Option<(&Header, &Attempt)> {
        self.recorder.as_ref().and_then(|recorder| Some((&recorder.header, recorder.attempt.as_ref()?)))
    }

    /// Ends the recording. Returns the error if it could not be written in full.
    pub fn end_recording(&mut self, ok: bool) -> Option<String> {
        self.recorder.as_ref()?;
        let end = Entry::End { tick: self.world().tick(), hash: self.hash(), ok };
        self.record_rewind();
        self.recorder.iter_mut().for_each(|recorder| {
            recorder.add(&end);
            recorder.writer.sync();
        });
        self.recording_error()
    }
}
