//! Writes a session's inputs, reports, samples and hashes to its recording.
mod inputs;
mod outline;
mod standing;
mod translation;

use std::io;

pub(crate) use inputs::from_recorded;
use inputs::to_recorded;
use jiff::Timestamp;
use outline::outline_of;
use standing::standing_entry;
pub use translation::translate_recording;

use storm_pack::Archive;
use storm_procedure::{Formula, Progress};
use storm_recording::{
    Attempt, Content, Entry, FORMAT, Header, Member, Outline, Receipt, RecordedEvent, Recording, Sink, Writer,
};
use storm_sim::{Input, SimState, Simulation};
use storm_world::{Audience, Problem, TICKS_PER_SECOND, Unit};

use crate::history::History;
use crate::report::{json, narrate};
use crate::{ContentVersion, LessonEvent, Options, Report};

const TICKS_PER_SAMPLE: u64 = 3;
/// A world with up to this many objects is hashed once a second, and a larger world proportionally less
/// often.
const OBJECTS_PER_HASH: u64 = 500;
/// A class's worlds are hashed this many times less often, since a hash costs more than a second of idle ticks.
const TEAM_HASH_SPACING: u64 = 10;

/// Each method that takes a simulation and a history records the present of that run.
pub(crate) struct Recorder {
    writer: Writer,
    now: fn() -> Timestamp,
    header: Header,
    /// A running summary of the entries, if the options ask for it.
    attempt: Option<Attempt>,
    /// The members in the latest `Team` entry.
    members: Vec<Member>,
    /// The tick that the recording has reached.
    tick: u64,
    /// How many ticks in a row have changed nothing but the time.
    skipped: u64,
    /// The latest sample's values. If they have repeated since they were written, also the tick of the last
    /// repeat.
    sample: (Vec<Option<f64>>, Option<u64>),
    standing: storm_recording::Standing,
    /// The units that the outline gives its plots. A resumed recording must keep to them.
    plot_units: Vec<Option<Unit>>,
}

fn plot_units(outline: &Outline) -> Vec<Option<Unit>> {
    outline.plots.iter().map(|plot| Unit::parse(&plot.unit).ok()).collect()
}

impl Recorder {
    fn new(writer: Writer, header: Header, options: &Options) -> Self {
        let attempt = options.tracks_attempt.then(|| Attempt::new(&header));
        Self {
            writer,
            now: options.platform.now,
            header,
            attempt,
            members: Vec::new(),
            tick: 0,
            skipped: 0,
            sample: Default::default(),
            standing: Default::default(),
            plot_units: Vec::new(),
        }
    }

    /// Writes the header. `begin` must follow.
    pub(crate) fn open(sink: Box<dyn Sink>, version: &ContentVersion, options: &Options) -> Self {
        let header = Header {
            storm_recording: FORMAT,
            storm: env!("CARGO_PKG_VERSION").to_owned(),
            id: storm_recording::fresh_id(),
            started: (options.platform.now)(),
            scenario: version.scenario.name(),
            title: version.title(&version.localizer),
            seed: version.first_state.world.seed(),
            mode: options.mode.name().to_owned(),
            language: version.localizer.language.tag.clone(),
            players: options.players.clone(),
            trainee: options.trainee.clone(),
        };
        Self::new(Writer::start(sink, &header), header, options)
    }

    /// Continues a recording that has been replayed up to `tick`.
    pub(crate) fn resume(
        sink: Box<dyn Sink>,
        recording: &Recording,
        options: &Options,
        tick: u64,
    ) -> io::Result<Self> {
        let mut recorder = Self::new(Writer::resume(sink, recording)?, recording.header.clone(), options);
        recorder.tick = tick;
        recorder.attempt = options.tracks_attempt.then(|| recording.attempt());
        for entry in &recording.entries {
            match entry {
                Entry::Team { members } => recorder.members = members.clone(),
                Entry::Standing(standing) => recorder.standing = standing.clone(),
                Entry::Outline(outline) => recorder.plot_units = plot_units(outline),
                _ => {}
            }
        }
        Ok(recorder)
    }

    /// Records a start at tick 0.
    pub(crate) fn begin(&mut self, simulation: &Simulation, history: &History) -> Result<(), Problem> {
        let version = history.version_at(0);
        let content = self.content(version, 0)?;
        self.add(&Entry::Start(content));
        self.outline(simulation.state(), version);
        (self.tick, self.sample, self.standing) = Default::default();
        self.add(&Entry::Hash { tick: 0, hash: simulation.hash() });
        self.standing(simulation, history);
        Ok(())
    }

    /// Records the tick that `input` has led to.
    pub(crate) fn tick(&mut self, input: &Input, is_skipped: bool, simulation: &Simulation) {
        let state = simulation.state();
        let tick = state.tick();
        self.sync_tick(tick - 1);
        (self.tick, self.skipped) = (tick, if is_skipped { self.skipped + 1 } else { 0 });
        if !input.is_empty() {
            self.add(&Entry::Input(to_recorded(input, state)));
        }
        if let Some(progress) =
            state.progress.as_ref().filter(|_| tick.is_multiple_of(TICKS_PER_SAMPLE) || tick == 1)
        {
            if self.skipped < TICKS_PER_SAMPLE {
                self.sample(state, progress)
            } else {
                self.sample.1 = Some(tick)
            }
        }
        let interval = u64::from(TICKS_PER_SECOND)
            * if self.members.is_empty() { 1 } else { TEAM_HASH_SPACING }
            * (state.world.content().objects.len() as u64).div_ceil(OBJECTS_PER_HASH).max(1);
        if tick.is_multiple_of(interval) && self.skipped < interval {
            self.add(&Entry::Hash { tick, hash: simulation.hash() });
        }
    }

    pub(crate) fn report(&mut self, tick: u64, report: &Report, simulation: &Simulation, history: &History) {
        let localizer = &history.version_at(simulation.world().tick()).localizer;
        let millis = u64::try_from((self.now)().duration_since(self.header.started).as_millis()).unwrap_or(0);
        let to_entry = |report: &Report, member: Option<&Member>| {
            Entry::Event(RecordedEvent {
                tick,
                millis,
                json: json::event_about(member.map(|member| member.actor.clone()), tick, report, localizer),
                line: narrate(report, localizer).map(|(tone, words)| match member {
                    Some(member) => (tone, format!("{} – {words}", member.name)),
                    None => (tone, words),
                }),
            })
        };
        match report {
            // A team has no score, so an outcome is recorded for each member.
            Report::Lesson(LessonEvent::Outcome(standing)) if !standing.members.is_empty() => {
                for (seat, member) in self.members.clone().iter().enumerate() {
                    if !self.has_left(&member.id) {
                        let outcome = Report::Lesson(LessonEvent::Outcome(standing.for_member(seat)));
                        self.add(&to_entry(&outcome, Some(member)));
                    }
                }
            }
            _ => self.add(&to_entry(report, None)),
        }
    }

    /// Records the standing if it has changed.
    pub(crate) fn standing(&mut self, simulation: &Simulation, history: &History) {
        let state = simulation.state();
        if let Some(entry) =
            standing_entry(state, &history.ledger, &history.version_at(state.tick()).localizer)
            && entry != (storm_recording::Standing { tick: entry.tick, ..self.standing.clone() })
        {
            self.standing = entry.clone();
            self.add(&Entry::Standing(entry));
        }
    }

    pub(crate) fn rewind(&mut self, simulation: &Simulation, history: &History) {
        self.sync_tick(simulation.world().tick());
        self.standing(simulation, history);
    }

    pub(crate) fn reload(&mut self, simulation: &Simulation, history: &History) {
        let tick = simulation.world().tick();
        let version = history.version_at(tick);
        self.sync_tick(tick);
        match self.content(version, tick) {
            Ok(content) => self.add(&Entry::Reload(content)),
            Err(problem) => tracing::error!("the recording lacks this reload: {problem}"),
        }
        self.outline(simulation.state(), version);
        self.standing(simulation, history);
    }

    pub(crate) fn load(&mut self, bytes: &[u8], simulation: &Simulation, history: &History) {
        let tick = simulation.world().tick();
        let save = self.writer.add_file(bytes);
        (self.tick, self.sample) = (tick, Default::default());
        self.add(&Entry::Load { tick, save });
        self.standing(simulation, history);
    }

    pub(crate) fn team(&mut self, members: Vec<Member>, simulation: &Simulation, history: &History) {
        if self.members != members {
            self.members = members.clone();
            self.add(&Entry::Team { members });
            self.standing(simulation, history);
        }
    }

    /// What the team does from now on does not count for the member with this id.
    pub(crate) fn departure(&mut self, tick: u64, id: &str) {
        if !self.has_left(id) {
            self.add(&Entry::Left { tick, trainee: id.to_owned() });
        }
    }

    /// Marks a point that the run can be resumed from.
    pub(crate) fn mark(&mut self, receipts: Vec<Receipt>, simulation: &Simulation, history: &History) {
        self.rewind(simulation, history);
        receipts.into_iter().for_each(|receipt| self.add(&Entry::Receipt(receipt)));
        self.add(&Entry::Mark { tick: self.tick });
        self.writer.flush();
    }

    pub(crate) fn sync(&mut self) {
        self.writer.sync();
    }

    pub(crate) fn end(&mut self, ok: bool, simulation: &Simulation, history: &History) {
        self.rewind(simulation, history);
        self.add(&Entry::End { tick: self.tick, hash: simulation.hash(), ok });
        self.writer.sync();
    }

    pub(crate) fn flush(&mut self) {
        self.writer.flush();
    }

    pub(crate) fn error(&self) -> Option<String> {
        self.writer.error().map(ToString::to_string)
    }

    pub(crate) fn length(&self) -> u64 {
        self.writer.length()
    }

    /// The header and the running summary, if the options ask for the summary.
    pub(crate) fn attempt(&self) -> Option<(&Header, &Attempt)> {
        Some((&self.header, self.attempt.as_ref()?))
    }

    fn has_left(&self, id: &str) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.has_left(id))
    }

    pub(crate) fn add(&mut self, entry: &Entry) {
        self.writer.add(entry);
        self.attempt.iter_mut().for_each(|attempt| attempt.add(entry));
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
        let files = files.into_iter().map(|(path, bytes)| (path, self.writer.add_file(&bytes))).collect();
        Ok(Content { tick, main, files })
    }

    fn outline(&mut self, state: &SimState, version: &ContentVersion) {
        let Some((progress, outline)) = state.progress.as_ref().zip(outline_of(state, version)) else {
            return;
        };
        let pictures = progress.procedure().pictures.iter();
        let pictures =
            pictures.map(|file| (file.media_type.to_owned(), self.writer.add_file(&file.bytes))).collect();
        self.plot_units = plot_units(&outline);
        self.add(&Entry::Outline(Outline { pictures, ..outline }));
    }

    /// Samples the plots. For a run of equal values, only the first and last samples are written.
    fn sample(&mut self, state: &SimState, progress: &Progress) {
        let read = |((_, plot), unit): (&(_, Formula), &Option<Unit>)| {
            // A debrief is read afterwards, when there is nothing left to give away.
            let si = progress.value(plot, &state.world, Audience::Author).ok()?.as_number();
            let unit = unit.as_ref().unwrap_or(&plot.expression.value_type().unit);
            storm_world::format_number(unit.value_in_unit(si)).parse().ok()
        };
        let values: Vec<Option<f64>> =
            progress.procedure().plots.iter().zip(&self.plot_units).map(read).collect();
        if values == self.sample.0 {
            return self.sample.1 = Some(state.tick());
        }
        if let (earlier, Some(tick)) = std::mem::replace(&mut self.sample, (values.clone(), None)) {
            self.add(&Entry::Sample { tick, values: earlier });
        }
        self.add(&Entry::Sample { tick: state.tick(), values });
    }
}
