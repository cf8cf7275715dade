//! Reports as lines that a person reads.

use storm_behavior::{EndStatus, NodeSource, Row, SmartEventInfo, Status, TreeView};
use storm_language::{Localizer, capitalised};
use storm_pack::Diagnostic;
use storm_protocol::{Tone, clock};
use storm_world::{Datum, Phrase};

use crate::{Answer, Report, Sheet};

const WIDTH: usize = 100;
const NOTES_SHOWN: usize = 8;
/// Indents continuation lines to align with the text of the first line.
const INDENT: &str = "           ";

/// Writes `lead`, then the items joined by `separator`. Wrapped lines are indented by `indent` spaces.
pub fn wrap(
    lead: &str,
    items: impl IntoIterator<Item = impl AsRef<str>>,
    separator: &str,
    indent: usize,
) -> String {
    let mut text = lead.to_owned();
    let mut column = lead.chars().count();
    for (position, item) in items.into_iter().enumerate() {
        let (item, length) = (item.as_ref(), item.as_ref().chars().count());
        if position > 0 && column + separator.len() + length > WIDTH {
            text += &format!("{}\n{:indent$}", separator.trim_end(), "");
            column = indent;
        } else if position > 0 {
            text += separator;
            column += separator.len();
        }
        text += item;
        column += length;
    }
    text
}

impl Report {
    /// The report's line in a timeline, with its time. Empty for a report that a reader does not need to see.
    pub fn timeline_text(&self, tick: u64, localizer: &Localizer) -> String {
        match narrate(self, localizer) {
            None => String::new(),
            Some((Tone::Heading, text)) => format!("\n{text}"),
            Some((_, text)) => format!("{:>7}  {}", clock(tick), text.replace('\n', &format!("\n{INDENT}"))),
        }
    }
}

/// The tone and the text of a report, if it is shown. Any lines after the first are details.
pub fn narrate(report: &Report, localizer: &Localizer) -> Option<(Tone, String)> {
    let words = |phrase: &Phrase| localizer.localize(phrase);
    let cannot = |actor: &str, request: &str, reason: &Phrase| {
        if localizer.is_plain() {
            return localizer.sentence(reason);
        }
        let text =
            localizer.text("cannot", &[("actor", actor), ("request", request), ("reason", &words(reason))]);
        format!("{text} [{}]", reason.code)
    };
    let cast = |event: &SmartEventInfo| match event.cast.is_empty() {
        true => String::new(),
        false => format!(": {}", localizer.datum(&Datum::List(event.cast.clone()))),
    };
    let mut details = Vec::new();
    let text = match report {
        Report::Recorded(recorded) => return recorded.line.clone(),
        // These are about trees and plugins, which only an author can mend.
        Report::Dropped { .. } | Report::LeafFailed { .. } | Report::Trouble { .. }
            if localizer.is_plain() =>
        {
            return None;
        }
        Report::PluginFailure(_) if localizer.is_plain() => localizer.text("plugin_fault", &[]),
        Report::Lesson(lesson_event) => return lesson_event.line(localizer),
        Report::Heading(text) => text.clone(),
        Report::Began { description, is_requested: true } => words(description),
        Report::Ended { failure: Some(reason), is_requested: true, .. } if &*reason.code == "stopped" => {
            words(reason)
        }
        Report::Ended { description, is_requested: true, failure: Some(reason) }
            if &*reason.code == "displaced" =>
        {
            format!("  {}", localizer.text("no-longer", &[("what", &words(description))]))
        }
        Report::Ended { description, is_requested: true, failure: Some(reason) } => {
            let values = [("what", &*words(description)), ("reason", &words(reason))];
            format!("  {}", localizer.text("broken-off", &values))
        }
        Report::Began { .. } | Report::Ended { .. } => return None,
        Report::Notice(phrase) => format!("  {}", words(phrase)),
        Report::PluginFailure(failure) => format!(
            "FAULT in the plugin {}, stepping `{}` for {}: {}",
            failure.plugin, failure.kind, failure.object, failure.cause
        ),
        Report::Reloaded { files, notes, .. } => {
            let left_out = notes.len().saturating_sub(NOTES_SHOWN);
            details.extend(notes.iter().take(NOTES_SHOWN).cloned());
            details.extend((left_out > 0).then(|| format!("and {left_out} more")));
            let what = if files.is_empty() { "the files as they are now" } else { &files.join(", ") };
            format!("reloaded {what}")
        }
        Report::ReloadFailed(diagnostics) => {
            details.extend(diagnostics.iter().take(NOTES_SHOWN).map(Diagnostic::headline));
            "NOT RELOADED: the version before goes on".to_owned()
        }
        Report::Refused { actor, request, reason, .. } => cannot(actor, request, reason),
        Report::Started(event) => format!("{} starts{}", event.tree, cast(event)),
        Report::Finished { event, outcome, reason } => {
            let how = match outcome {
                EndStatus::Success => "ends",
                EndStatus::Failure => "fails",
                EndStatus::Preempted => "is preempted",
            };
            let reason = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            format!("  {} {how}{}{reason}", event.tree, cast(event))
        }
        Report::Dropped { is_quiet: true, .. } | Report::LeafFailed { is_quiet: true, .. } => return None,
        Report::Dropped { event, reason, .. } => {
            format!("{} is dropped: {} [{}]", event.tree, words(reason), reason.code)
        }
        Report::LeafFailed { source: NodeSource { tree, node, .. }, actor, request, reason, .. }
            if request == node =>
        {
            let whose = actor.as_ref().map(|actor| format!(" for {actor}")).unwrap_or_default();
            format!("  {node} fails{whose}, in {tree}: {} [{}]", words(reason), reason.code)
        }
        Report::LeafFailed { source, actor, request, reason, .. } => {
            format!("  {}, in {}", cannot(actor.as_deref().unwrap_or("it"), request, reason), source.tree)
        }
        Report::StepStarted { step, caption, .. } => format!("{:>2}. {caption}", step.step),
        Report::StepFinished(_) | Report::StoryEnded(_) => return None,
        Report::Trouble { source: NodeSource { node, file, line, .. }, agent, problem } => {
            let whose = agent.as_ref().map(|agent| format!(" for {agent}")).unwrap_or_default();
            format!("TROUBLE in {node}{whose}, at {file}:{line}: {problem}")
        }
        Report::Done { line, text, outcome } => match outcome {
            Err(message) => {
                details.push(message.clone());
                format!("FAILED, line {line}: {text}")
            }
            Ok(Answer::Nothing) => return None,
            Ok(Answer::Confirmed) => format!("  ok: {}", after_keyword(text)),
            Ok(Answer::Remark(remark)) => remark.clone(),
            Ok(Answer::Hint(hint)) => {
                details.extend(hint.line().filter(|_| !localizer.is_plain()));
                hint.localize(localizer)
            }
            Ok(Answer::Checklist(list)) => {
                details = list.lines(localizer);
                list.standing.localize(localizer)
            }
            Ok(Answer::Value(value)) => format!("  {} = {}", after_keyword(text), localizer.datum(value)),
            Ok(Answer::Why { actor, request, reason: Some(reason) }) => {
                format!("why: {}", cannot(actor, request, reason))
            }
            Ok(Answer::Why { actor, request, reason: None }) => format!("{actor} can {request}"),
            Ok(Answer::Offers { actor, offers }) => {
                details = offer_lines(offers);
                format!("{actor} can{}", if offers.is_empty() { " do nothing" } else { ":" })
            }
            Ok(Answer::Trees(trees)) => {
                details = trees.iter().flat_map(tree_lines).collect();
                format!("{} {}", after_keyword(text), if trees.is_empty() { "runs no tree" } else { "runs:" })
            }
            Ok(Answer::Sheet(sheet)) => {
                details = sheet_lines(sheet, localizer);
                let kind = sheet.type_name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
                format!("{}{kind}, at {}", sheet.label, localizer.datum(&sheet.position))
            }
        },
    };
    let tone = match report {
        Report::Heading(_) => Tone::Heading,
        Report::Began { .. }
        | Report::Started(_)
        | Report::StepStarted { .. }
        | Report::Finished { outcome: EndStatus::Success, .. } => Tone::Action,
        Report::Finished { .. } | Report::Dropped { .. } | Report::LeafFailed { .. } => Tone::Notice,
        Report::Ended { failure: Some(reason), .. } if matches!(&*reason.code, "stopped" | "displaced") => {
            Tone::Action
        }
        Report::Notice(_) | Report::Reloaded { .. } => Tone::Notice,
        Report::Done { outcome: Ok(_), .. } => Tone::Answer,
        _ => Tone::Trouble,
    };
    let details = details.iter().flat_map(|detail| detail.lines()).map(|line| format!("\n{line}"));
    let text = if localizer.is_plain() { capitalised(text.trim_start()) } else { text };
    Some((tone, text.replace('\n', " ") + &details.collect::<String>()))
}

fn after_keyword(line: &str) -> &str {
    line.split_once(char::is_whitespace).map_or(line, |(_, rest)| rest.trim_start())
}

/// One entry for each verb. A part is left out where the verb also takes the whole.
fn offer_lines(offers: &[(String, Vec<String>)]) -> Vec<String> {
    let entry = |group: &[(String, Vec<String>)]| {
        let is_implied = |targets: &[String]| match targets {
            [only] => only
                .rsplit_once('.')
                .is_some_and(|(owner, _)| group.iter().any(|(_, other)| other == &[owner])),
            _ => false,
        };
        let shown =
            group.iter().filter(|(_, targets)| !is_implied(targets)).map(|(_, targets)| targets.join(" "));
        wrap(&format!("{:<10} ", group[0].0), shown, ", ", 11)
    };
    offers.chunk_by(|one, other| one.0 == other.0).map(entry).collect()
}

/// A node that is not running is shown without its descendants.
fn tree_lines(view: &TreeView) -> Vec<String> {
    let note = view.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    let mut lines =
        vec![format!("{} {}{note}", if view.is_event { "the event" } else { "its own tree" }, view.tree)];
    for row in Row::fold_inactive(view.rows.clone()) {
        let title = row.name.as_ref().unwrap_or(&row.tag);
        let indent = 2 * row.depth;
        let status = if row.status == Status::Idle { "" } else { row.status.name() };
        lines.push(format!("  {status:<9}{:indent$}{title} {}", "", row.ports).trim_end().to_owned());
    }
    let entries = view.entries.iter().map(|(name, value)| format!("{name} = {value}"));
    lines.extend((!view.entries.is_empty()).then(|| wrap("  entries  ", entries, "; ", 11)));
    lines
}

fn sheet_lines(sheet: &Sheet, localizer: &Localizer) -> Vec<String> {
    let mut lines = Vec::new();
    let mut row = |name: &str, items: Vec<String>, separator: &str| {
        lines.extend((!items.is_empty()).then(|| wrap(&format!("{name:<10} "), items, separator, 11)));
    };
    for section in &sheet.capacities {
        let fields = section.fields.iter().map(|(name, value)| format!("{name} {}", localizer.datum(value)));
        let mark = section.is_suspended.then(|| "SUSPENDED".to_owned());
        row(&section.capacity, mark.into_iter().chain(fields).collect(), ", ");
    }
    let resource = |(name, state, held): &(String, &str, Option<String>)| match (*state, held) {
        ("busy", Some(held)) => format!("{name} busy with {held}"),
        (_, Some(held)) => format!("{name} holding {held}"),
        (_, None) => format!("{name} {state}"),
    };
    row("resources", sheet.resources.iter().map(resource).collect(), ", ");
    row("parts", sheet.parts.clone(), ", ");
    row("relations", sheet.relations.iter().map(|relation| localizer.localize(relation)).collect(), "; ");
    lines
}
