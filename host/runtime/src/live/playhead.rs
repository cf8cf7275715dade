//! A run, the moment of it that is being shown, and its log.

use std::cell::RefCell;
use std::rc::Rc;

use storm_pack::{Diagnostic, Scenario};
use storm_protocol::{Entry, Tone, Update};
use storm_sim::{Input, Simulation};
use storm_world::{Audience, World};

use super::Outcome;
use crate::history::History;
use crate::narration::narrate;
use crate::{Line, Options, Report, Session, Verdict};

pub(super) struct Playhead {
    /// At the end of the run so far.
    session: Session<'static>,
    /// The moment that is shown, while that is earlier.
    past: Option<Simulation>,
    reports: Rc<RefCell<Vec<(u64, Report)>>>,
    /// In order of tick.
    log: Vec<Entry>,
    /// The first entry that the viewer does not have as it now is.
    unsent: Option<usize>,
    take: u32,
    /// The earliest tick from which the run has changed, since this was last taken.
    pub(super) rewritten: Option<u64>,
}

impl Playhead {
    pub(super) fn start(scenario: &Scenario, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let reports: Rc<RefCell<Vec<(u64, Report)>>> = Rc::default();
        let heard: Rc<RefCell<Vec<(u64, Report)>>> = reports.clone();
        let session: Session<'static> =
            Session::start(scenario, options, move |tick, report| heard.borrow_mut().push((tick, report)))?;
        let mut playhead: Self = Self {
            session,
            past: None,
            reports,
            log: Vec::new(),
            unsent: Some(0),
            take: 0,
            rewritten: Some(0),
        };
        playhead.log_reports(true);
        Ok(playhead)
    }

    pub(super) fn restart(&mut self, scenario: &Scenario, options: Options) -> Result<(), Vec<Diagnostic>> {
        *self = Self { take: self.take + 1, ..Self::start(scenario, options)? };
        Ok(())
    }

    pub(super) fn world(&self) -> &World {
        self.past.as_ref().map_or(self.session.world(), Simulation::world)
    }

    pub(super) fn simulation(&mut self) -> &mut Simulation {
        self.past.as_mut().unwrap_or(&mut self.session.simulation)
    }

    pub(super) fn run(&self) -> (&History, &Simulation) {
        (&self.session.history, &self.session.simulation)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.past.is_none()
    }

    pub(super) fn span(&self) -> (u64, u64) {
        (self.session.history.first_tick(), self.session.world().tick())
    }

    pub(super) fn take(&self) -> u32 {
        self.take
    }

    pub(super) fn outcome(&self) -> Outcome {
        let tick: u64 = self.session.world().tick();
        Outcome { tick, hash: self.session.hash(), script: self.session.history.transcript(tick) }
    }

    pub(super) fn advance(&mut self) {
        match &mut self.past {
            Some(past) => self.session.history.replay(past),
            None => {
                _ = self.session.tick(&Input::default(), &[]);
                self.log_reports(true);
            }
        }
        self.past.take_if(|past| past.world().tick() >= self.session.world().tick());
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let (first, last): (u64, u64) = self.span();
        let tick: u64 = tick.clamp(first, last);
        if tick != self.world().tick() {
            self.past = (tick < last).then(|| self.session.history.visit(tick, &self.session.simulation));
            self.take += 1;
        }
    }

    /// Carries out a line at the moment shown. If it changes the run, which is also given, it replaces
    /// what came after. A question or a refusal leaves that as it was.
    pub(super) fn execute(&mut self, line: &Line, is_scripted: bool) -> (Verdict, bool) {
        let before: World = self.world().clone();
        let future: Option<(Simulation, History)> = self.past.take().map(|past| {
            (std::mem::replace(&mut self.session.simulation, past), self.session.history.clone())
        });
        self.session.history.forget_after(before.tick());
        let verdict: Verdict = self.session.execute(line);
        let has_jumped: bool = line.is_jump() && verdict == Verdict::Passed;
        let has_changed: bool = has_jumped || self.session.world().tick() != before.tick();
        if has_jumped {
            self.take += 1;
            self.rewritten = Some(0);
            let (first, last): (u64, u64) = self.span();
            self.drop_log(if first == last { 0 } else { last + 1 });
        } else if has_changed {
            if future.is_some() {
                self.rewritten = Some(self.rewritten.unwrap_or(u64::MAX).min(before.tick() + 1));
            }
            self.drop_log(before.tick() + 1);
            self.past = Some(self.session.simulation.at(before));
        } else if let Some((end, history)) = future {
            self.past = Some(std::mem::replace(&mut self.session.simulation, end));
            self.session.history = history;
        }
        self.log_reports(is_scripted);
        (verdict, has_changed)
    }

    pub(super) fn remark(&mut self, tone: Tone, text: String) {
        self.insert(Entry { tick: self.world().tick(), tone, text });
    }

    fn log_reports(&mut self, is_scripted: bool) {
        let audience: Audience = self.session.audience();
        let mut was_refused: bool = false;
        for (tick, report) in self.reports.take() {
            let entry: Option<(Tone, String)> = match &report {
                // A line that was just typed needs no repeating, nor a refusal that was just explained.
                Report::Done { outcome: Err(message), .. } if !is_scripted => {
                    (!was_refused).then(|| (Tone::Trouble, message.clone()))
                }
                _ => narrate(&report, audience),
            };
            was_refused |= matches!(report, Report::Refused { is_expected: false, .. });
            if let Some((tone, text)) = entry {
                self.insert(Entry { tick, tone, text: text.trim_start().to_owned() });
            }
        }
    }

    fn insert(&mut self, entry: Entry) {
        let position: usize = self.log.partition_point(|earlier| earlier.tick <= entry.tick);
        self.log.insert(position, entry);
        self.mark(position);
    }

    fn drop_log(&mut self, from_tick: u64) {
        self.log.truncate(self.log.partition_point(|entry| entry.tick < from_tick));
        self.mark(self.log.len());
    }

    fn mark(&mut self, position: usize) {
        self.unsent = Some(self.unsent.unwrap_or(position).min(position));
    }

    pub(super) fn news(&mut self) -> Option<Update> {
        self.unsent.take().map(|kept| Update::Log { kept, entries: self.log[kept..].to_vec() })
    }
}
