//! The script lines that start a smart event, or set an agent's blackboard entries.

use storm_behavior::{Happening, Outcome, Repertoire, Wish};
use storm_sim::{Input, Tick};
use storm_world::{Audience, Expression, ObjectId, Phrase, Value, ticks_in};

use crate::orders::PATIENCE_SECONDS;
use crate::script::{Manner, Start};
use crate::session::Halt;
use crate::{Session, spell_name};

fn spell(settings: &[(String, Expression)]) -> String {
    settings.iter().map(|(name, value)| format!(" {name}={}", value.text())).collect()
}

impl Session<'_> {
    fn values(&self, settings: &[(String, Expression)]) -> Result<Vec<(String, Value)>, String> {
        settings.iter().map(|(name, expression)| Ok((name.clone(), self.evaluate(expression)?))).collect()
    }

    pub(crate) fn set(&mut self, agent: ObjectId, entries: &[(String, Expression)]) -> Result<(), Halt> {
        self.tick(
            &Input { writes: vec![(self.commanded(agent)?, self.values(entries)?)], ..Input::default() },
            &[],
        )?;
        let line: String = format!("set {}{}", spell_name(&self.world().name(agent)), spell(entries));
        self.history.note(self.world().tick(), line);
        Ok(())
    }

    /// With `is_resumed`, a reload has interrupted the line, and its smart event is already under way.
    pub(crate) fn start_event(
        &mut self,
        start: &Start,
        expectation: &Manner,
        is_resumed: bool,
    ) -> Result<(), Halt> {
        if self.audience() == Audience::Trainee {
            return Err("an event commands others, so a trainee cannot start one".to_owned().into());
        }
        let result: Result<(), (Option<Phrase>, String)> = match is_resumed {
            true => self.await_event(Vec::new())?,
            false => {
                let tick: Tick = self.propose(start)?;
                match (tick.wishes.into_iter().next(), expectation) {
                    (Some(Err(reason)), _) => Err((Some(reason), "this was dropped".to_owned())),
                    (_, Manner::Begin | Manner::TryBegin) => Ok(()),
                    _ => self.await_event(tick.happenings)?,
                }
            }
        };
        match (result, expectation) {
            (Ok(()), Manner::Refuse(_)) => Err("this was not refused".to_owned().into()),
            (Err((reason, _)), Manner::Refuse(Some(code)))
                if reason.as_ref().is_none_or(|reason| *reason.code != **code) =>
            {
                Err(format!("this was not dropped because `{code}`").into())
            }
            (Err((_, message)), Manner::Plain | Manner::Begin) => Err(message.into()),
            _ => Ok(()),
        }
    }

    fn propose(&mut self, start: &Start) -> Result<Tick, Halt> {
        let request: Wish =
            Wish { tree: start.tree, priority: start.priority, arguments: self.values(&start.arguments)? };
        let tick: Tick = self.tick(&Input { wishes: vec![request], ..Input::default() }, &[])?;
        let tree_set: &Repertoire = self.simulation.moment().behavior.repertoire();
        let priority: String =
            start.priority.map(|priority| format!(" priority={priority}")).unwrap_or_default();
        let line: String = format!(
            "try begin start {}{}{priority}",
            spell_name(&tree_set.trees[start.tree].name.short),
            spell(&start.arguments)
        );
        self.history.note(self.world().tick(), line);
        self.last_event = tick.wishes.first().and_then(|request| request.as_ref().ok().copied());
        Ok(tick)
    }

    /// Waits for the smart event to end. `behavior_events` are from the latest tick. If the smart event was
    /// dropped, the error has the reason.
    fn await_event(
        &mut self,
        mut behavior_events: Vec<Happening>,
    ) -> Result<Result<(), (Option<Phrase>, String)>, Halt> {
        if self.last_event.is_none() {
            return Ok(Err((None, "an edit has taken its tree away".to_owned())));
        }
        for _ in 0..ticks_in(PATIENCE_SECONDS) {
            for behavior_event in behavior_events {
                return Ok(match behavior_event {
                    Happening::Finished { event, outcome: Outcome::Success, .. }
                        if Some(event.number) == self.last_event =>
                    {
                        Ok(())
                    }
                    Happening::Finished { event, outcome, .. } if Some(event.number) == self.last_event => {
                        Err((None, format!("its outcome was {}", outcome.name())))
                    }
                    Happening::Dropped { event, reason } if Some(event.number) == self.last_event => {
                        Err((Some(reason), "this was dropped".to_owned()))
                    }
                    _ => continue,
                });
            }
            if self.simulation.moment().behavior.events().all(|(number, _)| Some(number) != self.last_event) {
                return Ok(Ok(()));
            }
            behavior_events = self.tick(&Input::default(), &[])?.happenings;
        }
        Err("this event has not finished after an hour: to leave it running, write `begin start`"
            .to_owned()
            .into())
    }
}
