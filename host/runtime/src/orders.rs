//! Makes a line's requests, and waits for what comes of them.

use storm_sim::{Input, Tick};
use storm_world::{Event, ObjectId, Phrase, Request, Setting, World, ticks_in};

use crate::party::Waiting;
use crate::script::{Manner, Order};
use crate::session::Halt;
use crate::{Answer, Report, Session, spell_name};

/// A line that has had no result by then has met a plugin that will never give one.
pub(crate) const PATIENCE_SECONDS: f64 = 3600.0;
pub(crate) const NO_RESULT: &str = "this has neither finished nor been established after an hour";

/// The actor, and the verb with its targets.
pub(crate) fn spell_request(request: &Request, world: &World) -> (String, String) {
    let name = |object: &ObjectId| spell_name(&world.name(*object));
    let words = std::iter::once(request.verb.clone()).chain(request.targets.iter().map(name));
    (name(&request.actor), words.collect::<Vec<String>>().join(" "))
}

impl Session<'_> {
    fn request(&self, order: &Order) -> Result<Request, String> {
        let mut settings: Vec<Setting> = Vec::new();
        for (name, expression) in &order.settings {
            settings.push(Setting {
                name: name.clone(),
                value: self.evaluate(expression)?,
                value_type: expression.value_type().clone(),
            });
        }
        Ok(self.equipped(Request {
            actor: order.actor,
            verb: order.verb.clone(),
            targets: order.targets.clone(),
            settings,
        }))
    }

    fn spell_fully(&self, request: &Request, order: &Order) -> String {
        let (actor, rest): (String, String) = spell_request(request, self.world());
        let settings = order.settings.iter().map(|(name, value)| format!(" {name}={}", value.text()));
        format!("{actor} {rest}{}", settings.collect::<String>())
    }

    pub(crate) fn why(&mut self, order: &Order) -> Result<Answer, Halt> {
        let request: Request = self.request(order)?;
        let reason = self.refusal(&request);
        let (actor, request): (String, String) = spell_request(&request, self.world());
        Ok(Answer::Why { actor, request, reason })
    }

    pub(crate) fn carry_out(&mut self, orders: &[Order], manner: &Manner) -> Result<(), Halt> {
        let request = |order: &Order| self.commanded(order.actor).and_then(|_| self.request(order));
        let requests: Vec<(Request, &Order)> =
            orders.iter().map(|order| Ok((request(order)?, order))).collect::<Result<_, String>>()?;
        let Manner::Refuse(code) = manner else {
            let is_refused: bool = !self.perform(requests, manner)?.is_empty();
            return if is_refused && !matches!(manner, Manner::Try | Manner::TryBegin) {
                Err("this was refused".to_owned().into())
            } else {
                Ok(())
            };
        };
        // A refusal may come only at the end of a walk. If none comes, it is as if nothing was asked.
        let start: u64 = self.world().tick();
        self.withheld = Some(Vec::new());
        let reasons: Result<Vec<Phrase>, Halt> = if self.company.as_ref().is_some_and(|own| own.is_shared) {
            // The others' time cannot be taken back, so only what is refused outright counts.
            Ok(requests.iter().filter_map(|(request, _)| self.refuse_outright(request, manner)).collect())
        } else {
            self.perform(requests, manner)
        };
        self.slips.clear();
        if reasons.as_ref().is_ok_and(Vec::is_empty) {
            self.withheld = None;
            self.simulation = self.history.return_to(start);
            self.record_return();
            return Err("this was not refused".to_owned().into());
        }
        self.release_withheld();
        let reasons: Vec<Phrase> = reasons?;
        match code {
            Some(code) if !reasons.iter().any(|reason| *reason.code == **code) => {
                Err(format!("this was refused because `{}`, not `{code}`", reasons[0].code).into())
            }
            _ => Ok(()),
        }
    }

    /// Waits again for what a line was still waiting for when a reload cut it short.
    pub(crate) fn see_through(&mut self, orders: &[Order], manner: &Manner) -> Result<(), Halt> {
        let world: &World = self.world();
        let is_awaited = |order: &&Order| {
            let mut results = self.results.iter();
            results.any(|(actor, verb, tick)| {
                *actor == world.name(order.actor) && *verb == order.verb && *tick > world.tick()
            })
        };
        let mut awaited: Vec<(ObjectId, Request)> = Vec::new();
        for order in orders.iter().filter(is_awaited) {
            let relation = world
                .undertakings(order.actor)
                .into_iter()
                .rfind(|relation| world.verb_of(*relation) == Some(&order.verb));
            awaited.push((
                relation.ok_or_else(|| "the reload broke this off".to_owned())?,
                self.request(order)?,
            ));
        }
        let is_refused: bool = !self.await_results(awaited, Vec::new(), manner)?.is_empty();
        if is_refused && *manner == Manner::Plain {
            Err("this was refused".to_owned().into())
        } else {
            Ok(())
        }
    }

    fn refuse(&mut self, request: &Request, reason: Phrase, manner: &Manner) -> Phrase {
        let (actor, request): (String, String) = spell_request(request, self.world());
        let is_expected: bool = matches!(manner, Manner::Refuse(_) | Manner::Try | Manner::TryBegin);
        self.report(Report::Refused { actor, request, reason: reason.clone(), is_expected });
        reason
    }

    fn refuse_outright(&mut self, request: &Request, manner: &Manner) -> Option<Phrase> {
        self.screen(request).map(|reason| self.refuse(request, reason, manner))
    }

    /// Gives the reasons for which any were refused or broken off.
    fn perform(
        &mut self,
        mut requests: Vec<(Request, &Order)>,
        manner: &Manner,
    ) -> Result<Vec<Phrase>, Halt> {
        let mut reasons: Vec<Phrase> = Vec::new();
        // What is refused outright costs no time, so that trying something leaves no trace.
        self.slips.clear();
        requests.retain(|(request, _)| {
            self.refuse_outright(request, manner).map(|reason| reasons.push(reason)).is_none()
        });
        if requests.is_empty() {
            return Ok(reasons);
        }
        let spelled: Vec<String> =
            requests.iter().map(|(request, order)| self.spell_fully(request, order)).collect();
        let input: Input = Input {
            requests: requests.into_iter().map(|(request, _)| request).collect(),
            ..Input::default()
        };
        let tick: Tick = self.tick(&input, &[])?;
        let has_trouble: bool = tick.verdicts.iter().any(Result::is_err)
            || tick.events.iter().any(|event| matches!(event, Event::Ended { failure: Some(_), .. }));
        let keyword: &str = if has_trouble { "try begin" } else { "begin" };
        self.history.note(self.world().tick(), format!("{keyword} {}", spelled.join(" & ")));
        let mut awaited: Vec<(ObjectId, Request)> = Vec::new();
        for (request, verdict) in input.requests.into_iter().zip(tick.verdicts) {
            match verdict {
                Ok(relation) => awaited.push((relation, request)),
                Err(refusal) => reasons.push(self.refuse(&request, refusal.reason, manner)),
            }
        }
        reasons.extend(self.await_results(awaited, tick.events, manner)?);
        Ok(reasons)
    }

    /// `events` are those of the tick just past. Gives the reasons for which any were broken off.
    fn await_results(
        &mut self,
        mut awaited: Vec<(ObjectId, Request)>,
        mut events: Vec<Event>,
        manner: &Manner,
    ) -> Result<Vec<Phrase>, Halt> {
        let mut reasons: Vec<Phrase> = Vec::new();
        self.results.clear();
        for _ in 0..ticks_in(PATIENCE_SECONDS) {
            for event in events {
                let (Event::Established { relation } | Event::Ended { relation, .. }) = event else {
                    continue;
                };
                let Some(position) = awaited.iter().position(|(own, _)| *own == relation) else { continue };
                let (_, request): (ObjectId, Request) = awaited.remove(position);
                self.results.push((
                    self.world().name(request.actor),
                    request.verb.clone(),
                    self.world().tick(),
                ));
                if let Event::Ended { failure: Some(reason), .. } = event {
                    reasons.push(self.refuse(&request, reason, manner));
                }
            }
            if awaited.is_empty() || matches!(manner, Manner::Begin | Manner::TryBegin) {
                return Ok(reasons);
            }
            if !matches!(manner, Manner::Refuse(_)) {
                self.defer(|| Waiting::results(&awaited, self.world()))?;
            }
            let relations: Vec<ObjectId> = awaited.iter().map(|(relation, _)| *relation).collect();
            events = self.tick(&Input::default(), &relations)?.events;
        }
        Err(NO_RESULT.to_owned().into())
    }
}
