//! The script lines that start a smart event, or set an agent's blackboard entries.

use storm_behavior::{BehaviorEvent, EndStatus, SmartEventRequest};
use storm_sim::{Input, Tick};
use storm_world::{Expression, ObjectId, Phrase, Value, ticks_in};

use super::requests::RESULT_TIMEOUT_SECONDS;
use super::{Halt, Interpreter};
use storm_script::{Command, Expectation, StartLine, written};

impl Interpreter<'_> {
    fn evaluate_settings(&self, settings: &[(String, Expression)]) -> Result<Vec<(String, Value)>, String> {
        settings.iter().map(|(name, expression)| Ok((name.clone(), self.evaluate(expression)?))).collect()
    }

    pub(super) fn set_entries(
        &mut self,
        agent: ObjectId,
        entries: &[(String, Expression)],
    ) -> Result<(), Halt> {
        let writes = vec![(self.run.require_commandable(agent)?, self.evaluate_settings(entries)?)];
        self.tick(&Input { writes, ..Input::default() }, &[])?;
        self.run.record_command(Command::Set { agent: self.world().name(agent), entries: written(entries) });
        Ok(())
    }

    /// With `is_resumed`, a reload has interrupted the line, and its smart event is already under way.
    pub(super) fn start_event(
        &mut self,
        start: &StartLine,
        expectation: &Expectation,
        is_resumed: bool,
    ) -> Result<(), Halt> {
        let result = match is_resumed {
            true => self.await_event(Vec::new())?,
            false => {
                let tick = self.request_smart_event(start)?;
                match (tick.smart_event_results.into_iter().next(), expectation) {
                    (Some(Err(reason)), _) => Err((Some(reason), "this was dropped".to_owned())),
                    (_, Expectation::Begin | Expectation::TryBegin) => Ok(()),
                    _ => self.await_event(tick.behavior_events)?,
                }
            }
        };
        match (result, expectation) {
            (Ok(()), Expectation::Refuse(_)) => Err("this was not refused".into()),
            (Err((reason, _)), Expectation::Refuse(Some(code)))
                if reason.as_ref().is_none_or(|reason| *reason.code != **code) =>
            {
                Err(format!("this was not dropped because `{code}`").into())
            }
            (Err((_, message)), Expectation::Plain | Expectation::Begin) => Err(message.into()),
            _ => Ok(()),
        }
    }

    fn request_smart_event(&mut self, start: &StartLine) -> Result<Tick, Halt> {
        let request = SmartEventRequest {
            tree: start.tree,
            priority: start.priority,
            arguments: self.evaluate_settings(&start.arguments)?,
        };
        let tick = self.tick(&Input { smart_events: vec![request], ..Input::default() }, &[])?;
        let tree = self.state().behavior.tree_set().trees[start.tree].name.short.clone();
        self.run.record_command(Command::Start {
            tree,
            arguments: written(&start.arguments),
            priority: start.priority,
        });
        self.last_event = tick.smart_event_results.first().and_then(|request| request.as_ref().ok().copied());
        Ok(tick)
    }

    /// Waits for the smart event to end. `behavior_events` are from the latest tick. If the smart event was
    /// dropped, the error has the reason.
    fn await_event(
        &mut self,
        mut behavior_events: Vec<BehaviorEvent>,
    ) -> Result<Result<(), (Option<Phrase>, String)>, Halt> {
        let Some(awaited) = self.last_event else {
            return Ok(Err((None, "an edit has taken its tree away".to_owned())));
        };
        for _ in 0..ticks_in(RESULT_TIMEOUT_SECONDS) {
            for behavior_event in behavior_events {
                return Ok(match behavior_event {
                    BehaviorEvent::Finished { event, status, .. } if event.number == awaited => {
                        match status {
                            EndStatus::Success => Ok(()),
                            _ => Err((None, format!("its outcome was {}", status.name()))),
                        }
                    }
                    BehaviorEvent::Dropped { event, reason } if event.number == awaited => {
                        Err((Some(reason), "this was dropped".to_owned()))
                    }
                    _ => continue,
                });
            }
            if self.state().behavior.smart_events().all(|(number, _)| number != awaited) {
                return Ok(Ok(()));
            }
            behavior_events = self.tick(&Input::default(), &[])?.behavior_events;
        }
        Err("this event has not finished after an hour: to leave it running, write `begin start`".into())
    }
}
