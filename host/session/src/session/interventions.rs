//! The trainer's interventions in a team's run.

use storm_protocol::event::Event;
use storm_sim::Input;
use storm_training::Mode;
use storm_world::ImposedEffect;

use super::Session;
use crate::interpreter::Halt;

/// The tick at which a fault was injected, and the fault's effects.
pub(super) type Injection = (u64, Vec<ImposedEffect>);

impl Session<'_> {
    /// Whether the session is a finished assessment, which nobody may alter.
    pub fn is_sealed(&self) -> bool {
        self.interpreter.run.options.mode == Mode::Assess
            && self.state().progress.is_some()
            && !self.is_assessing()
    }

    /// Injects one of the scenario's faults. The members see only its consequences.
    pub fn inject(&mut self, name: &str) -> Result<(), String> {
        let (result, events) = self.as_member(0, |session| session.interpreter.inject(name));
        self.finish_waiting_lines(None, &events);
        if let Err(Halt::Failed(message)) = result {
            return Err(message);
        }
        let fault = self.world().content().faults.iter().find(|fault| fault.name == name);
        let label = fault.map(|fault| self.version().localizer.fault(fault));
        self.record_remark("trainer-injected", &[("fault", &label.unwrap_or_default())]);
        Ok(())
    }

    /// Only the trainer imposes effects on a shared session, so every input with effects is an injection.
    pub(super) fn injections(&self) -> Vec<Injection> {
        let history = &self.interpreter.run.history;
        std::iter::successors(history.next_input(0), |tick| history.next_input(*tick))
            .filter_map(|tick| Some((tick, history.input_at(tick)?.imposed_effects.clone())))
            .filter(|(_, effects)| !effects.is_empty())
            .collect()
    }

    /// The text of each injected fault's effects.
    pub fn injected_effects(&self) -> Vec<Vec<String>> {
        let texts =
            |effects: Vec<ImposedEffect>| effects.iter().map(|effect| effect.text().to_owned()).collect();
        self.injections().into_iter().map(|(_, effects)| texts(effects)).collect()
    }

    /// Injects again the faults that a rewind has just undone. Each takes a tick.
    pub(super) fn inject_again(&mut self, injections: Vec<Injection>) {
        let reached = self.world().tick();
        for (_, effects) in injections.into_iter().filter(|(tick, _)| *tick > reached) {
            _ = self.interpreter.tick(&Input { imposed_effects: effects, ..Input::default() }, &[]);
        }
    }

    /// Rewinds by `ticks`, or else to the start of the member's step. The member is not charged.
    pub fn rewind(&mut self, seat: usize, ticks: Option<u64>, undoes_faults: bool) {
        let start = || self.interpreter.run.history.start_of_step(self.state(), self.seats[seat].actor);
        let tick = ticks.map_or_else(start, |ticks| self.world().tick().saturating_sub(ticks));
        let injections = if undoes_faults { Vec::new() } else { self.injections() };
        self.interpreter.rewind_uncharged(tick);
        self.reset_after_jump();
        self.record_remark("trainer-rewound", &[]);
        for seat in 0..self.seats.len() {
            let text = self.localizer(seat).text("trainer-rewound", &[]);
            self.notify(seat, |text| Event::Rewound { text }, text);
        }
        self.fail_waiting_lines("trainer-rewound");
        self.as_member(0, |session| session.inject_again(injections));
        self.distribute_reports(None);
    }

    /// The member has left for good, and a virtual teammate takes their role.
    pub fn withdraw(&mut self, seat: usize) {
        (self.seats[seat].has_withdrawn, self.seats[seat].pending) = (true, None);
        let tick = self.world().tick();
        self.interpreter
            .run
            .record(|recorder, _, _| recorder.departure(tick, &self.seats[seat].receipt.trainee));
        self.interpreter.run.vacated.extend(self.seats[seat].actor);
        self.interpreter.tutor.forget_plans();
    }

    pub fn has_withdrawn(&self, seat: usize) -> bool {
        self.seats[seat].has_withdrawn
    }
}
