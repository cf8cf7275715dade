//! Reports as JSON events. `docs/commands.md` lists their keys.

use serde_json::{Map, Value, json};
use storm_behavior::{NodeSource, Row, SmartEventInfo, TreeView};
use storm_language::Localizer;
use storm_pack::{Diagnostic, Origin};
use storm_world::{Audience, Datum, Phrase, Unit, seconds_in};

use crate::{Answer, Report, Sheet, StepTitle, StoryEnding};

pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let origin = diagnostic.origin.as_ref();
    let (file, line) = (origin.map(|origin| &origin.file.name), origin.map(Origin::line));
    // The suggestion is in the message too, since that is all that some readers show.
    json!({ "message": diagnostic.brief(), "file": file, "line": line, "help": diagnostic.help })
}

pub fn event(tick: u64, report: &Report, localizer: &Localizer) -> Value {
    let phrase_json = |phrase: &Phrase, key: &str| {
        let words = localizer.localize(phrase);
        let values = values(phrase, localizer);
        json!({ "code": *phrase.code, key: words, "values": values })
    };
    let (event, details) = match report {
        Report::Recorded(recorded) => return recorded.json.clone(),
        Report::Lesson(lesson_event) => lesson_event.json(localizer),
        Report::Heading(text) => ("heading", json!({ "text": text })),
        Report::Began { description, is_requested } => {
            ("began", merged(phrase_json(description, "text"), json!({ "requested": is_requested })))
        }
        Report::Ended { description, is_requested, failure } => {
            let failure = failure.as_ref().map(|failure| phrase_json(failure, "reason"));
            (
                "ended",
                merged(
                    phrase_json(description, "text"),
                    json!({ "requested": is_requested, "failure": failure }),
                ),
            )
        }
        Report::Started(event) => ("started", smart_event(event, localizer)),
        Report::Finished { event, outcome, reason } => (
            "finished",
            merged(smart_event(event, localizer), json!({ "outcome": outcome.name(), "reason": reason })),
        ),
        Report::Dropped { event, reason, .. } => {
            ("dropped", merged(smart_event(event, localizer), phrase_json(reason, "reason")))
        }
        Report::LeafFailed { source, actor, request, reason, .. } => {
            let details = json!({ "actor": actor, "request": request, "expected": true });
            ("refused", merged(merged(phrase_json(reason, "reason"), details), node(source)))
        }
        Report::Trouble { source, agent, problem } => {
            ("trouble", merged(json!({ "message": problem, "agent": agent }), node(source)))
        }
        Report::StepStarted { step: title, caption, agent } => {
            ("step_started", merged(step(title), json!({ "caption": caption, "agent": agent })))
        }
        Report::StepFinished(title) => ("step_finished", step(title)),
        Report::StoryEnded(story_end) => ("story_ended", ending(story_end)),
        Report::Notice(phrase) => ("notice", phrase_json(phrase, "text")),
        Report::PluginFailure(fault) => (
            "fault",
            json!({ "plugin": fault.plugin, "kind": fault.kind, "object": fault.object, "message": fault.cause }),
        ),
        Report::Reloaded { files, notes, .. } => ("reloaded", json!({ "files": files, "notes": notes })),
        Report::ReloadFailed(diagnostics) => {
            let errors: Vec<Value> = diagnostics.iter().map(diagnostic).collect();
            (
                "reload_failed",
                merged(json!({ "errors": errors }), errors.first().cloned().unwrap_or_default()),
            )
        }
        Report::Refused { actor, request, reason, is_expected } => (
            "refused",
            merged(
                phrase_json(reason, "reason"),
                json!({ "actor": actor, "request": request, "expected": is_expected }),
            ),
        ),
        Report::Done { line, text, outcome } => {
            let outcome = match outcome {
                Err(message) => json!({ "message": message }),
                Ok(Answer::Nothing | Answer::Confirmed) => Value::Null,
                Ok(Answer::Remark(message)) => json!({ "message": message }),
                Ok(Answer::Hint(hint)) => json!({ "result": hint.json(localizer) }),
                Ok(Answer::Checklist(list)) => json!({ "result": list.json(localizer) }),
                Ok(Answer::Value(value)) => json!({ "result": datum(value, localizer) }),
                Ok(Answer::Sheet(shown)) => json!({ "result": sheet(shown, localizer) }),
                Ok(Answer::Trees(trees)) => json!({ "result": trees.iter().map(tree).collect::<Value>() }),
                Ok(Answer::Offers { actor, offers }) => {
                    let line = |(verb, targets): &(String, Vec<String>)| {
                        [actor, verb].into_iter().chain(targets).cloned().collect::<Vec<String>>().join(" ")
                    };
                    json!({ "result": offers.iter().map(line).collect::<Vec<String>>() })
                }
                Ok(Answer::Why { reason, .. }) => {
                    let details =
                        reason.as_ref().map(|reason| phrase_json(reason, "reason")).unwrap_or_default();
                    json!({ "result": merged(json!({ "possible": reason.is_none() }), details) })
                }
            };
            (
                "done",
                merged(
                    json!({ "ok": matches!(report, Report::Done { outcome: Ok(_), .. }), "line": line, "text": text }),
                    outcome,
                ),
            )
        }
    };
    merged(merged(json!({ "event": event }), details), json!({ "tick": tick, "time": seconds_in(tick) }))
}

fn step(step: &StepTitle) -> Value {
    json!({ "step": step.number, "label": step.label, "file": step.file, "line": step.line })
}

pub fn ending(StoryEnding { performed, failure, failed_step }: &StoryEnding) -> Value {
    let failure = failure
        .as_ref()
        .map(|failure| json!({ "message": failure.message, "condition": failure.condition, "cause": failure.cause }));
    let step = failed_step.as_ref().map(
        |title| json!({ "failed_step": title.number, "label": title.label, "file": title.file, "line": title.line }),
    );
    merged(merged(json!({ "steps": performed }), step.unwrap_or_default()), failure.unwrap_or_default())
}

fn smart_event(event: &SmartEventInfo, localizer: &Localizer) -> Value {
    let cast: Value = event.cast.iter().map(|member| datum(member, localizer)).collect();
    json!({ "tree": event.tree, "cast": cast, "number": event.number })
}

fn node(source: &NodeSource) -> Value {
    json!({ "tree": source.tree, "node": source.node, "file": source.file, "line": source.line })
}

fn tree(view: &TreeView) -> Value {
    let row = |row: &Row| json!({ "place": row.path, "type": row.tag, "name": row.name, "depth": row.depth, "status": row.status.name() });
    let entries = view.entries.iter().map(|(name, words)| (name.clone(), json!(words)));
    json!({
        "tree": view.tree,
        "is_event": view.is_event,
        "note": view.note,
        "nodes": view.rows.iter().map(row).collect::<Value>(),
        "entries": entries.collect::<Value>(),
    })
}

pub(crate) fn values(phrase: &Phrase, localizer: &Localizer) -> Map<String, Value> {
    let shown =
        phrase.arguments.iter().filter(|argument| !argument.hidden || localizer.audience == Audience::Author);
    shown.map(|argument| (argument.name.to_string(), datum(&argument.datum, localizer))).collect()
}

pub(crate) fn datum(given: &Datum, localizer: &Localizer) -> Value {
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

fn sheet(sheet: &Sheet, localizer: &Localizer) -> Value {
    let fields = |fields: &[(String, Datum)]| {
        fields.iter().map(|(name, value)| (name.clone(), datum(value, localizer))).collect::<Value>()
    };
    let suspended = sheet
        .capacities
        .iter()
        .filter(|section| section.is_suspended)
        .map(|section| section.capacity.as_str());
    let capacities =
        sheet.capacities.iter().map(|section| (section.capacity.clone(), fields(&section.fields)));
    let resources = sheet
        .resources
        .iter()
        .map(|(name, state, held)| (name.clone(), json!({ "state": state, "holds": held })));
    json!({
        "name": sheet.name,
        "label": sheet.label,
        "type": sheet.type_name,
        "position": datum(&sheet.position, localizer),
        "capacities": capacities.collect::<Value>(),
        "suspended": suspended.collect::<Value>(),
        "resources": resources.collect::<Value>(),
        "parts": sheet.parts,
        "relations": sheet.relations.iter().map(|relation| localizer.localize(relation)).collect::<Value>(),
    })
}
