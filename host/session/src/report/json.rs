//! Turns reports into the protocol's events, and writes those as JSON.

use serde::Serialize;
use serde_json::{Map, Value, json};
use storm_behavior::{NodeSource, Row, SmartEventInfo, TreeView};
use storm_language::Localizer;
use storm_pack::{Diagnostic, Origin};
use storm_protocol::event::{self, Event, FailedStep, StoryFailure, TimedEvent, Verdict};
use storm_story::Failure;
use storm_world::{Audience, Datum, Phrase, Unit, seconds_in};

use crate::{Answer, Blockage, Checklist, Hint, LessonEvent, Report, Section, Sheet, Standing, StoryEnding};

pub fn to_value(typed: impl Serialize) -> Value {
    serde_json::to_value(typed).unwrap_or_default()
}

pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    to_value(error(diagnostic))
}

pub fn ending(ending: &StoryEnding) -> Value {
    to_value(story_ending(ending))
}

pub fn event(tick: u64, report: &Report, localizer: &Localizer) -> Value {
    event_about(None, tick, report, localizer)
}

/// `actor` names the member of a team whom the event is about.
pub(crate) fn event_about(actor: Option<String>, tick: u64, report: &Report, localizer: &Localizer) -> Value {
    let relation =
        |description, requested| event::Relation { description: phrase(description, localizer), requested };
    let event = match report {
        Report::Recorded(recorded) => return recorded.json.clone(),
        Report::Lesson(lesson_event) => lesson(lesson_event, localizer),
        Report::Heading(text) => Event::Heading { text: text.clone() },
        Report::Began { description, is_requested } => Event::Began(relation(description, *is_requested)),
        Report::Ended { description, is_requested, failure } => Event::Ended {
            relation: relation(description, *is_requested),
            failure: failure.as_ref().map(|failure| why(failure, localizer)),
        },
        Report::Started(event) => Event::Started(smart_event(event, localizer)),
        Report::Finished { event, outcome, reason } => Event::Finished {
            smart_event: smart_event(event, localizer),
            outcome: outcome.name().to_owned(),
            reason: reason.clone(),
        },
        Report::Dropped { event, reason, .. } => {
            Event::Dropped { smart_event: smart_event(event, localizer), reason: why(reason, localizer) }
        }
        Report::LeafFailed { source, actor, request, reason, .. } => Event::Refused {
            reason: why(reason, localizer),
            actor: actor.clone(),
            request: request.clone(),
            expected: true,
            node: Some(node(source)),
        },
        Report::Refused { actor, request, reason, is_expected } => Event::Refused {
            reason: why(reason, localizer),
            actor: Some(actor.clone()),
            request: request.clone(),
            expected: *is_expected,
            node: None,
        },
        Report::Trouble { source, agent, problem } => {
            Event::Trouble { message: problem.clone(), agent: agent.clone(), node: node(source) }
        }
        Report::StepStarted { step, caption, agent } => {
            Event::StepStarted { step: step.clone(), caption: caption.clone(), agent: agent.clone() }
        }
        Report::StepFinished(step) => Event::StepFinished(step.clone()),
        Report::StoryEnded(ending) => Event::StoryEnded(story_ending(ending)),
        Report::Notice(notice) => Event::Notice(phrase(notice, localizer)),
        Report::PluginFailure(failure) => {
            let storm_world::PluginFailure { plugin, kind, object, cause: message } = failure.clone();
            Event::PluginFailure(event::PluginFailure { plugin, kind, object, message })
        }
        Report::Reloaded { files, notes, .. } => {
            Event::Reloaded { files: files.clone(), notes: notes.clone() }
        }
        Report::ReloadFailed(diagnostics) => Event::ReloadFailed {
            errors: diagnostics.iter().map(error).collect(),
            first: diagnostics.first().map(error),
        },
        Report::Done { line, text, outcome } => Event::Done(event::Done {
            ok: outcome.is_ok(),
            line: *line,
            text: text.clone(),
            message: match outcome {
                Err(message) | Ok(Answer::Remark(message)) => Some(message.clone()),
                Ok(_) => None,
            },
            result: outcome.as_ref().ok().and_then(|answer| result(answer, localizer)),
        }),
    };
    to_value(TimedEvent { event, tick, time: Some(seconds_in(tick)), actor })
}

fn lesson(lesson_event: &LessonEvent, localizer: &Localizer) -> Event {
    match lesson_event {
        LessonEvent::Step { state, step, .. } => Event::Step(event::Step {
            state: *state,
            step: step.id.clone(),
            text: step.say.as_ref().map(|say| localizer.localize(say)),
            group: step.is_group,
            role: step.role.clone(),
            count: step.strokes.map(|(count, _)| count),
        }),
        LessonEvent::Mistake { charge, reason, step, actor, doing, is_blocked } => {
            Event::Mistake(event::Mistake {
                kind: charge.kind().to_owned(),
                charge: charge.name().to_owned(),
                step: step.clone(),
                actor: actor.as_ref().and_then(|actor| datum(actor, localizer).as_str().map(str::to_owned)),
                request: doing.as_ref().map(|action| action.line.clone()),
                doing: doing.as_ref().map(|action| action.localize(localizer)),
                blocked: *is_blocked,
                reason: why(reason, localizer),
            })
        }
        LessonEvent::Breach(reason) => Event::Breach(why(reason, localizer)),
        LessonEvent::Outcome(standing) => Event::Outcome(standing.event(localizer)),
        LessonEvent::Stuck(blockage) => {
            Event::Stuck(blockage.verdict(Some(blockage.localize(localizer)), localizer))
        }
    }
}

fn result(answer: &Answer, localizer: &Localizer) -> Option<event::Answer> {
    Some(match answer {
        Answer::Nothing | Answer::Confirmed | Answer::Remark(_) => return None,
        Answer::Hint(hint) => {
            event::Answer::Hint { text: hint.localize(localizer), verdict: verdict(hint, localizer) }
        }
        Answer::Checklist(list) => checklist(list, localizer),
        Answer::Value(value) => event::Answer::Value(datum(value, localizer)),
        Answer::Sheet(shown) => event::Answer::Sheet(Box::new(sheet(shown, localizer))),
        Answer::Trees(trees) => event::Answer::Trees(trees.iter().map(tree).collect()),
        Answer::Offers { actor, offers } => {
            let line = |(verb, targets): &(String, Vec<String>)| {
                [actor, verb].into_iter().chain(targets).cloned().collect::<Vec<String>>().join(" ")
            };
            event::Answer::Offers(offers.iter().map(line).collect())
        }
        Answer::Why { reason, .. } => event::Answer::Why {
            possible: reason.is_none(),
            reason: reason.as_ref().map(|reason| why(reason, localizer)),
        },
    })
}

impl Standing {
    pub fn json(&self, localizer: &Localizer) -> Value {
        to_value(self.event(localizer))
    }

    fn event(&self, localizer: &Localizer) -> event::Standing {
        let made = self.score.charges.iter().filter(|(_, count, _)| *count > 0);
        event::Standing {
            procedure: self.status,
            outcome: if self.is_demonstration && self.status.is_finished() {
                storm_protocol::Outcome::Demonstrated
            } else {
                self.outcome()
            },
            score: self.score.value,
            passed: self.score.has_passed,
            mistakes: self.score.mistakes(),
            charges: made.map(|(charge, count, _)| (charge.name().to_owned(), json!(count))).collect(),
            failure: self.failure.as_ref().map(|failure| localizer.localize(failure)),
        }
    }
}

impl Blockage {
    pub fn json(&self, localizer: &Localizer) -> Value {
        to_value(self.verdict(Some(self.localize(localizer)), localizer))
    }

    fn verdict(&self, text: Option<String>, localizer: &Localizer) -> Verdict {
        let refusals = self.obstacles.iter().map(|(action, reason)| event::Obstacle {
            request: action.as_ref().map(|blocked| blocked.line.clone()),
            code: reason.code.to_string(),
            reason: localizer.localize(reason),
        });
        let blockage = event::Blockage {
            step: self.step.id.clone(),
            text,
            file: self.step.file.clone(),
            line: self.step.line,
            refusals: refusals.collect(),
            damaged: self.damaged.iter().map(|object| datum(object, localizer)).collect(),
        };
        if self.is_certain { Verdict::Stuck(blockage) } else { Verdict::Undecided(blockage) }
    }
}

fn verdict(hint: &Hint, localizer: &Localizer) -> Verdict {
    match hint {
        Hint::Finished => Verdict::Finished,
        Hint::Busy => Verdict::Busy,
        Hint::Blocked(blockage) => blockage.verdict(None, localizer),
        Hint::Next { level, step, object, .. } => Verdict::Next {
            level: *level,
            step: Some(step.id.clone()),
            object: object.as_ref().map(|object| datum(object, localizer)),
            line: hint.line(),
        },
    }
}

fn checklist(list: &Checklist, localizer: &Localizer) -> event::Answer {
    let steps = list.items.iter().map(|item| event::ChecklistStep {
        step: item.step.id.clone(),
        text: item.step.localize(localizer),
        state: item.mark.name().to_owned(),
        depth: item.depth,
        role: item.step.role.clone(),
        group: item.step.is_group,
    });
    event::Answer::Checklist {
        standing: list.standing.event(localizer),
        steps: steps.collect(),
        rule: list.standing.scoring_rule(localizer, true),
    }
}

pub fn error(diagnostic: &Diagnostic) -> event::Diagnostic {
    let origin = diagnostic.origin.as_ref();
    event::Diagnostic {
        // The suggestion is in the message too, since that is all that some readers show.
        message: diagnostic.brief(),
        file: origin.map(|origin| origin.file.name.clone()),
        line: origin.map(Origin::line),
        help: diagnostic.help.clone(),
    }
}

fn story_ending(ending: &StoryEnding) -> event::StoryEnding {
    let step =
        |event::StoryStep { step, label, file, line }| FailedStep { failed_step: step, label, file, line };
    let failure = |Failure { message, condition, cause, .. }| StoryFailure { message, condition, cause };
    event::StoryEnding {
        steps: ending.performed,
        step: ending.failed_step.clone().map(step),
        failure: ending.failure.clone().map(failure),
    }
}

fn smart_event(info: &SmartEventInfo, localizer: &Localizer) -> event::SmartEvent {
    let cast = info.cast.iter().map(|member| datum(member, localizer)).collect();
    event::SmartEvent { tree: info.tree.clone(), cast, number: info.number }
}

fn node(source: &NodeSource) -> event::Node {
    let NodeSource { tree, node, file, line } = source.clone();
    event::Node { tree, node, file, line }
}

fn tree(view: &TreeView) -> event::Tree {
    let TreeView { tree, is_event, note, rows, entries } = view.clone();
    let node = |Row { path, tag, name, depth, status, .. }| event::TreeNode {
        place: path,
        tag,
        name,
        depth,
        status: status.name().to_owned(),
    };
    let entries = entries.into_iter().map(|(name, words)| (name, words.into())).collect();
    event::Tree { tree, is_event, note, nodes: rows.into_iter().map(node).collect(), entries }
}

fn phrase(phrase: &Phrase, localizer: &Localizer) -> event::Phrase {
    let is_author = localizer.audience == Audience::Author;
    let shown = phrase.arguments.iter().filter(|argument| is_author || !argument.hidden);
    let values = shown.map(|argument| (argument.name.to_string(), datum(&argument.datum, localizer)));
    event::Phrase {
        code: phrase.code.to_string(),
        text: localizer.localize(phrase),
        values: values.collect(),
    }
}

fn why(reason: &Phrase, localizer: &Localizer) -> event::Reason {
    let event::Phrase { code, text: reason, values } = phrase(reason, localizer);
    event::Reason { code, reason, values }
}

fn datum(given: &Datum, localizer: &Localizer) -> Value {
    let measured = |value: Value, si: Value, unit: &Unit| {
        if unit.symbol().is_empty() {
            value
        } else {
            json!({ "value": value, "unit": unit.symbol(), "si": si })
        }
    };
    match given {
        Datum::Nothing => Value::Null,
        Datum::Flag(flag) => json!(flag),
        Datum::Quantity(si, unit) => measured(json!(unit.value_in_unit(*si)), json!(si), unit),
        Datum::Vector(si, unit) => {
            measured(json!(si.to_array().map(|each| unit.value_in_unit(each))), json!(si.to_array()), unit)
        }
        Datum::Text(text) | Datum::Object { name: text, .. } => json!(text),
        Datum::Relation(phrase) => json!(localizer.localize(phrase)),
        Datum::List(items) => items.iter().map(|item| datum(item, localizer)).collect(),
    }
}

fn sheet(sheet: &Sheet, localizer: &Localizer) -> event::Sheet {
    let fields = |fields: &[(String, Datum)]| -> Map<String, Value> {
        fields.iter().map(|(name, value)| (name.clone(), datum(value, localizer))).collect()
    };
    let capacity = |section: &Section| (section.capacity.clone(), fields(&section.fields).into());
    let suspended = sheet.capacities.iter().filter(|section| section.is_suspended);
    let resources = sheet.resources.iter();
    let resources =
        resources.map(|(name, state, held)| (name.clone(), json!({ "state": state, "holds": held })));
    event::Sheet {
        name: sheet.name.clone(),
        label: sheet.label.clone(),
        type_name: sheet.type_name.clone(),
        position: datum(&sheet.position, localizer),
        capacities: sheet.capacities.iter().map(capacity).collect(),
        suspended: suspended.map(|section| section.capacity.clone()).collect(),
        resources: resources.collect(),
        parts: sheet.parts.clone(),
        relations: sheet.relations.iter().map(|relation| localizer.localize(relation)).collect(),
    }
}
