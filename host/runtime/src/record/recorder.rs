use std::fs::File;
use std::sync::Arc;

use storm_language::Voice;
use storm_pack::{Archive, Sources};
use storm_procedure::{Formula, Procedure, Progress};
use storm_recording::{
    Attempt, Content, Entry, FORMAT, Header, Member, Outline, OutlineStep, Plot, Receipt, Told, Writer,
};
use storm_sim::{Input, Moment};
use storm_world::{Audience, Problem, TICKS_PER_SECOND};

use super::inputs::by_name;
use crate::lesson::depth;
use crate::narration::narrate;
use crate::{Edition, News, Report, Session, json};

const TICKS_PER_SAMPLE: u64 = 3;
/// A world of so many objects is hashed once a second, and a larger one that much more seldom.
const OBJECTS_PER_HASH: u64 = 500;

pub(crate) struct Recorder {
    writer: Writer,
    pub(crate) header: Header,
    /// What its entries come to, for whoever wants to know as it goes.
    pub(crate) attempt: Option<Attempt>,
    /// As the recording last named them.
    pub(super) members: Vec<Member>,
    /// That of the last moment that it knows of.
    tick: u64,
    /// The last sample, and its tick if it has not been written since it was level with the one before.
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

    /// A run that has been wound back shows that by going on from an earlier tick.
    fn go_to(&mut self, tick: u64) {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.sample = Default::default();
            self.add(&Entry::Back { tick });
        }
    }

    fn content(&mut self, edition: &Edition, tick: u64) -> Result<Content, Problem> {
        let mut sources: Sources = edition.scenario.sources.clone();
        sources.absorb(&edition.presenter().sources);
        let Archive { main, files } = Archive::of(&edition.scenario.file, &sources)?;
        Ok(Content {
            tick,
            main,
            files: files.into_iter().map(|(path, bytes)| (path, self.writer.add_file(&bytes))).collect(),
        })
    }

    fn outline(&mut self, moment: &Moment, voice: &Voice, played: Vec<String>) {
        let Some(progress) = &moment.progress else { return };
        let procedure: &Procedure = progress.procedure();
        let step = |(position, step): (usize, &storm_procedure::Step)| {
            Some(OutlineStep {
                id: step.id.clone(),
                text: voice.say(&progress.say(position, &moment.world)?),
                depth: depth(procedure, position),
                is_group: !step.is_leaf(),
                is_optional: procedure.with_groups(position).any(|own| procedure.steps[own].is_optional),
                role: step
                    .role
                    .filter(|_| procedure.roles.len() > 1)
                    .map(|role| voice.word(&procedure.roles[role].name)),
                picture: step.picture,
            })
        };
        let plot = |(title, own): &(storm_procedure::Words, Formula)| Plot {
            title: voice.say(&progress.fill(title, &moment.world)),
            unit: own.expression.value_type().unit.symbol(),
        };
        let outline: Outline = Outline {
            steps: procedure.steps.iter().enumerate().filter_map(step).collect(),
            plots: procedure.plots.iter().map(plot).collect(),
            pictures: procedure
                .pictures
                .iter()
                .map(|own| (own.media_type.to_owned(), self.writer.add_file(&own.bytes)))
                .collect(),
            played,
        };
        self.add(&Entry::Outline(outline));
    }

    /// A level stretch has only its two ends.
    fn sample(&mut self, moment: &Moment, progress: &Progress, audience: Audience) {
        let read = |(_, plot): &(_, Formula)| {
            let si: f64 = progress.value(plot, &moment.world, audience).ok()?.as_number();
            storm_world::format_number(plot.expression.value_type().unit.express(si)).parse().ok()
        };
        let values: Vec<Option<f64>> = progress.procedure().plots.iter().map(read).collect();
        if values == self.sample.0 {
            return self.sample.1 = Some(moment.tick());
        }
        if let (earlier, Some(tick)) = std::mem::replace(&mut self.sample, (values.clone(), None)) {
            self.add(&Entry::Sample { tick, values: earlier });
        }
        self.add(&Entry::Sample { tick: moment.tick(), values });
    }
}

impl Session<'_> {
    /// It must not have ticked yet, and nothing must have been told.
    pub(crate) fn start_recording(&mut self, file: File) -> Result<(), Problem> {
        let edition: &Edition = self.edition();
        let header: Header = Header {
            storm_recording: FORMAT,
            storm: env!("CARGO_PKG_VERSION").to_owned(),
            id: storm_recording::fresh_id(),
            started: storm_recording::now(),
            scenario: edition.scenario.name(),
            title: edition.title(&edition.voice),
            seed: self.world().seed(),
            mode: self.options.mode.name().to_owned(),
            language: edition.voice.language.tag.clone(),
            players: self.options.players.clone(),
            trainee: self.options.trainee.clone(),
        };
        let mut recorder: Recorder = Recorder::new(Writer::start(file, &header), header, 0);
        recorder.attempt = self.options.follows_attempt.then(|| Attempt::new(&recorder.header));
        self.continue_recording(recorder)
    }

    /// The run starts again, in a recording that has begun.
    pub(crate) fn continue_recording(&mut self, mut recorder: Recorder) -> Result<(), Problem> {
        let content: Content = recorder.content(self.edition(), 0)?;
        recorder.add(&Entry::Start(content));
        recorder.outline(self.moment(), &self.edition().voice, self.played_roles());
        (recorder.tick, recorder.sample, recorder.standing) = Default::default();
        recorder.add(&Entry::Hash { tick: 0, hash: self.hash() });
        self.recorder = Some(recorder);
        self.record_standing();
        Ok(())
    }

    fn played_roles(&self) -> Vec<String> {
        self.edition().players.iter().map(|actor| self.role_word(*actor)).collect()
    }

    pub(crate) fn record_tick(&mut self, input: &Input) {
        let (Some(recorder), moment) = (&mut self.recorder, self.simulation.moment()) else { return };
        let tick: u64 = moment.tick();
        recorder.go_to(tick - 1);
        recorder.tick = tick;
        if !input.is_empty() {
            recorder.add(&Entry::Input(by_name(input, moment)));
        }
        if let Some(progress) =
            moment.progress.as_ref().filter(|_| tick.is_multiple_of(TICKS_PER_SAMPLE) || tick == 1)
        {
            // A debrief is read afterwards, when there is nothing left to give away.
            recorder.sample(moment, progress, Audience::Author);
        }
        let interval: u64 = u64::from(TICKS_PER_SECOND)
            * (moment.world.content().objects.len() as u64).div_ceil(OBJECTS_PER_HASH).max(1);
        if tick.is_multiple_of(interval) {
            recorder.add(&Entry::Hash { tick, hash: self.simulation.hash() });
        }
    }

    pub(crate) fn record_report(&mut self, tick: u64, report: &Report) {
        let voice: &Voice = &self.history.edition_at(self.simulation.world().tick()).voice;
        let Some(recorder) = &mut self.recorder else { return };
        let millis = recorder.writer.millis();
        let told = |report: &Report| Told {
            tick,
            millis,
            json: json::event(tick, report, voice),
            line: narrate(report, voice),
        };
        match report {
            // A team has no score, so each member's outcome is told.
            Report::Lesson(News::Outcome(standing)) if !standing.members.is_empty() => {
                for (seat, member) in recorder.members.clone().iter().enumerate() {
                    if recorder.has_left(&member.id) {
                        continue;
                    }
                    let mut told = told(&Report::Lesson(News::Outcome(standing.for_member(seat))));
                    told.json["actor"] = member.actor.as_str().into();
                    told.line = told.line.map(|(tone, words)| (tone, format!("{} – {words}", member.name)));
                    recorder.add(&Entry::Event(told));
                }
            }
            _ => recorder.add(&Entry::Event(told(report))),
        }
    }

    pub(crate) fn record_standing(&mut self) {
        let Some(entry) = self.recorder.as_ref().and_then(|_| self.standing_entry()) else { return };
        if let Some(recorder) = self
            .recorder
            .as_mut()
            .filter(|own| entry != storm_recording::Standing { tick: entry.tick, ..own.standing.clone() })
        {
            recorder.standing = entry.clone();
            recorder.add(&Entry::Standing(entry));
        }
    }

    /// The run has been wound back to the present moment.
    pub(crate) fn record_return(&mut self) {
        let tick: u64 = self.world().tick();
        self.recorder.iter_mut().for_each(|recorder| recorder.go_to(tick));
        self.record_standing();
    }

    pub(crate) fn record_reload(&mut self) {
        let (tick, edition): (u64, Arc<Edition>) = (self.world().tick(), self.edition().clone());
        let played = self.played_roles();
        let Some(recorder) = &mut self.recorder else { return };
        recorder.go_to(tick);
        match recorder.content(&edition, tick) {
            Ok(content) => recorder.add(&Entry::Reload(content)),
            Err(problem) => tracing::error!("the recording lacks this reload: {problem}"),
        }
        recorder.outline(self.simulation.moment(), &edition.voice, played);
        self.record_standing();
    }

    pub(crate) fn record_load(&mut self, bytes: &[u8]) {
        let tick: u64 = self.world().tick();
        if let Some(recorder) = &mut self.recorder {
            let save: String = recorder.writer.add_file(bytes);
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

    /// Marks a point that the run can go on from, and returns once that is on the disk.
    pub(crate) fn commit(&mut self, receipts: Vec<Receipt>) -> Result<(), String> {
        let tick: u64 = self.world().tick();
        self.record_return();
        if let Some(recorder) = &mut self.recorder {
            receipts.into_iter().for_each(|receipt| recorder.add(&Entry::Receipt(receipt)));
            recorder.add(&Entry::Mark { tick });
            recorder.writer.sync();
        }
        self.recording_error().map_or(Ok(()), Err)
    }

    /// What has been recorded, if the options ask to follow that.
    pub(crate) fn attempt(&self) -> Option<(&Header, &Attempt)> {
        self.recorder.as_ref().and_then(|recorder| Some((&recorder.header, recorder.attempt.as_ref()?)))
    }

    /// Gives why the recording is not whole, if it is not.
    pub fn end_recording(&mut self, ok: bool) -> Option<String> {
        self.recorder.as_ref()?;
        let end: Entry = Entry::End { tick: self.world().tick(), hash: self.hash(), ok };
        self.record_return();
        self.recorder.iter_mut().for_each(|recorder| {
            recorder.add(&end);
            recorder.writer.sync();
        });
        self.recording_error()
    }
}
