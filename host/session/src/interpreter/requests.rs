//! Makes a script line's requests, and waits for their results.

use storm_sim::Input;
use storm_world::{Event, ObjectId, Phrase, Request, Setting, Value, ValueType, ticks_in};

use super::{Halt, Interpreter, Waiting};
use crate::recorder::Recorder;
use crate::tutor::{choose_tool, refusal};
use crate::{Answer, Report};
use storm_script::{Argument, Command, Expectation, NamedRequest, RequestLine, format_request};

/// A line that has no result after this long is taken to be waiting on a plugin that will never give a
/// result.
pub(super) const RESULT_TIMEOUT_SECONDS: f64 = 3600.0;
pub(super) const NO_RESULT: &str = "this has neither finished nor been established after an hour";

/// Removes the awaited relations that these events have established or ended. Returns what was kept with each,
/// and the reason if it was broken off.
pub(super) fn take_results<Kept>(
    awaited: &mut Vec<(ObjectId, Kept)>,
    events: &[Event],
) -> Vec<(Kept, Option<Phrase>)> {
    let result = |event: &Event| {
        let (relation, failure) = match event {
            Event::Established { relation } => (relation, &None),
            Event::Ended { relation, failure, .. } => (relation, failure),
            _ => return None,
        };
        let position = awaited.iter().position(|(candidate, _)| candidate == relation)?;
        Some((awaited.remove(position).1, failure.clone()))
    };
    events.iter().filter_map(result).collect()
}

fn require_accepted(is_refused: bool, expectation: &Expectation) -> Result<(), Halt> {
    let is_tolerated = matches!(expectation, Expectation::Try | Expectation::TryBegin);
    if is_refused && !is_tolerated { Err("this was refused".into()) } else { Ok(()) }
}

impl Interpreter<'_> {
    fn request(&self, request_line: &RequestLine) -> Result<Request, String> {
        let mut settings = Vec::new();
        for (name, argument) in &request_line.settings {
            let (value, value_type) = match argument {
                Argument::Written(expression) => {
                    (self.evaluate(expression)?, expression.value_type().clone())
                }
                Argument::Position(position) => (Value::vector(*position), ValueType::POSITION),
            };
            settings.push(Setting { name: name.clone(), value, value_type });
        }
        let RequestLine { actor, verb, targets, .. } = request_line;
        let request = Request { actor: *actor, verb: verb.clone(), targets: targets.clone(), settings };
        Ok(choose_tool(&self.run, request))
    }

    pub(super) fn why(&mut self, request_line: &RequestLine) -> Result<Answer, Halt> {
        let request = self.request(request_line)?;
        let reason = refusal(&mut self.run, &request);
        let (actor, request) = format_request(&request, self.world());
        Ok(Answer::Why { actor, request, reason })
    }

    pub(super) fn execute_requests(
        &mut self,
        request_lines: &[RequestLine],
        expectation: &Expectation,
    ) -> Result<(), Halt> {
        let mut requests = Vec::new();
        for request_line in request_lines {
            self.run.require_commandable(request_line.actor)?;
            requests.push((self.request(request_line)?, request_line));
        }
        let Expectation::Refuse(code) = expectation else {
            let is_refused = !self.perform(requests, expectation)?.is_empty();
            return require_accepted(is_refused, expectation);
        };
        // A refusal may come only at the end of a walk, so the request is run. If it is not refused, the run
        // is rewound.
        let start = self.world().tick();
        self.run.withheld = Some(Vec::new());
        let reasons = if self.run.turn.as_ref().is_some_and(|turn| turn.has_partners) {
            // A shared session cannot be rewound, so only an immediate refusal counts.
            let refusals =
                requests.iter().filter_map(|(request, _)| self.refuse_outright(request, expectation));
            Ok(refusals.collect())
        } else {
            self.perform(requests, expectation)
        };
        self.tutor.forget_pending_mistakes();
        if reasons.as_ref().is_ok_and(Vec::is_empty) {
            self.run.withheld = None;
            self.run.simulation = self.run.history.return_to(start);
            self.run.record(Recorder::rewind);
            return Err("this was not refused".into());
        }
        self.run.release_withheld();
        let reasons = reasons?;
        match code {
            Some(code) if !reasons.iter().any(|reason| *reason.code == **code) => {
                Err(format!("this was refused because `{}`, not `{code}`", reasons[0].code).into())
            }
            _ => Ok(()),
        }
    }

    /// Resumes waiting for the results of a line that a reload interrupted.
    pub(super) fn resume_requests(
        &mut self,
        request_lines: &[RequestLine],
        expectation: &Expectation,
    ) -> Result<(), Halt> {
        let world = self.world();
        let is_awaited = |request_line: &&RequestLine| {
            let mut results = self.results.iter();
            results.any(|(actor, verb, tick)| {
                *actor == world.name(request_line.actor) && *verb == request_line.verb && *tick > world.tick()
            })
        };
        let mut awaited = Vec::new();
        for request_line in request_lines.iter().filter(is_awaited) {
            let mut active = world.active_requests(request_line.actor).into_iter();
            let relation = active.rfind(|relation| world.verb_of(*relation) == Some(&request_line.verb));
            awaited.push((relation.ok_or("the reload broke this off")?, self.request(request_line)?));
        }
        let is_refused = !self.await_results(awaited, Vec::new(), expectation)?.is_empty();
        require_accepted(is_refused && *expectation == Expectation::Plain, expectation)
    }

    fn report_refusal(&mut self, request: &Request, reason: Phrase, expectation: &Expectation) -> Phrase {
        let (actor, request) = format_request(request, self.world());
        let is_expected =
            matches!(expectation, Expectation::Refuse(_) | Expectation::Try | Expectation::TryBegin);
        self.run.report(Report::Refused { actor, request, reason: reason.clone(), is_expected });
        reason
    }

    fn refuse_outright(&mut self, request: &Request, expectation: &Expectation) -> Option<Phrase> {
        self.tutor
            .judge_request(&mut self.run, request)
            .map(|reason| self.report_refusal(request, reason, expectation))
    }

    /// Makes the requests, and returns the reason for each that was refused or broken off.
    fn perform(
        &mut self,
        mut requests: Vec<(Request, &RequestLine)>,
        expectation: &Expectation,
    ) -> Result<Vec<Phrase>, Halt> {
        let mut reasons = Vec::new();
        // An immediate refusal takes no tick, so a refused request leaves the world unchanged.
        self.tutor.forget_pending_mistakes();
        requests.retain(|(request, _)| {
            self.refuse_outright(request, expectation).map(|reason| reasons.push(reason)).is_none()
        });
        if requests.is_empty() {
            return Ok(reasons);
        }
        let named = requests
            .iter()
            .map(|(request, request_line)| NamedRequest::of(request, request_line.arguments(), self.world()))
            .collect();
        let input = Input {
            requests: requests.into_iter().map(|(request, _)| request).collect(),
            ..Input::default()
        };
        let tick = self.tick(&input, &[])?;
        let has_trouble = tick.request_results.iter().any(Result::is_err)
            || tick.events.iter().any(|event| matches!(event, Event::Ended { failure: Some(_), .. }));
        let recorded = if has_trouble { Expectation::TryBegin } else { Expectation::Begin };
        self.run.record_command(Command::Request(named, recorded));
        let mut awaited = Vec::new();
        for (request, admission) in input.requests.into_iter().zip(tick.request_results) {
            match admission {
                Ok(relation) => awaited.push((relation, request)),
                Err(refusal) => reasons.push(self.report_refusal(&request, refusal.reason, expectation)),
            }
        }
        reasons.extend(self.await_results(awaited, tick.events, expectation)?);
        Ok(reasons)
    }

    /// `events` are the events of the latest tick. Returns the reason for each request that was broken off.
    fn await_results(
        &mut self,
        mut awaited: Vec<(ObjectId, Request)>,
        mut events: Vec<Event>,
        expectation: &Expectation,
    ) -> Result<Vec<Phrase>, Halt> {
        let mut reasons = Vec::new();
        self.results.clear();
        for _ in 0..ticks_in(RESULT_TIMEOUT_SECONDS) {
            for (request, failure) in take_results(&mut awaited, &events) {
                let actor = self.world().name(request.actor);
                self.results.push((actor, request.verb.clone(), self.world().tick()));
                reasons.extend(failure.map(|reason| self.report_refusal(&request, reason, expectation)));
            }
            if awaited.is_empty() || matches!(expectation, Expectation::Begin | Expectation::TryBegin) {
                return Ok(reasons);
            }
            if !matches!(expectation, Expectation::Refuse(_)) {
                self.defer(|| Waiting::results(&awaited, self.world()))?;
            }
            let relations: Vec<ObjectId> = awaited.iter().map(|(relation, _)| *relation).collect();
            events = self.tick(&Input::default(), &relations)?.events;
        }
        Err(NO_RESULT.into())
    }
}
