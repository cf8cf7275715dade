//! Completes keywords, verbs, trees, objects, parts, fields and parameters in a line of a script.

use storm_pack::Scenario;
use storm_script::{KEYWORDS, script_name};
use storm_world::catalog::{InterfaceId, Verb};

pub struct Candidate {
    pub name: String,
    /// No space should follow the name: it opens a call or a parameter, or a field may come next.
    pub may_continue: bool,
}

/// Completes the last word of `typed`. Returns where that word starts, and the sorted candidates.
pub fn complete(scenario: &Scenario, typed: &str) -> (usize, Vec<Candidate>) {
    let before = typed.trim_end_matches(|next: char| next.is_alphanumeric() || matches!(next, '_' | '.'));
    let word = &typed[before.len()..];
    let mut names = candidates(scenario, before, word);
    names.retain(|name| name.trim_start_matches('`').starts_with(word));
    names.sort();
    names.dedup();
    let candidate = |name: String| Candidate {
        may_continue: name.ends_with(['(', '='])
            || (is_expression(before) && scenario.content.find(&name).is_some()),
        name,
    };
    (before.len(), names.into_iter().map(candidate).collect())
}

fn candidates(scenario: &Scenario, before: &str, word: &str) -> Vec<String> {
    if let Some(names) = tree_names(scenario, before) {
        return names;
    }
    let content = &scenario.content;
    let catalog = &content.catalog;
    let mut earlier: Vec<&str> = before.rsplit('&').next().unwrap_or_default().split_whitespace().collect();
    let is_first = before.trim().is_empty();
    let is_expression = is_expression(before);
    earlier.retain(|word| !KEYWORDS.contains(word));
    let owner = word.rsplit_once('.').and_then(|(owner, _)| content.spec(content.find(owner)?));
    let mut names = Vec::new();
    if earlier.len() == 1 && !is_expression {
        let verbs = catalog.verbs().map(|verb| verb.name.as_str());
        return verbs.chain(["stop", "answer"]).map(str::to_owned).collect();
    }
    let level =
        content.objects.iter().filter(|spec| spec.owner == owner.and_then(|owner| content.find(&owner.name)));
    let is_typed = |verb: &&Verb| !is_expression && earlier.get(1) == Some(&verb.name.as_str());
    let verbs: Vec<&Verb> = catalog.verbs().filter(is_typed).collect();
    let needed =
        |verb: &&Verb| Some(catalog.relation(verb.kind).roles[*verb.targets.get(earlier.len() - 2)?].needs);
    let needs: Vec<InterfaceId> = verbs.iter().filter_map(needed).collect();
    let fitting = level.filter(|spec| {
        verbs.is_empty() || needs.iter().any(|needs| content.implements_anywhere(spec, *needs))
    });
    names.extend(fitting.map(|spec| script_name(&spec.name)));
    match owner {
        Some(owner) if is_expression => {
            let interfaces = owner.archetype.kinds.iter().flat_map(|kind| catalog.kind(*kind).interfaces());
            let fields = interfaces
                .flat_map(|interface| &catalog.interface(interface).fields)
                .filter(|field| !field.detail && !field.hidden);
            names.extend(fields.map(|field| format!("{}.{}", owner.name, field.name)));
        }
        None if is_expression => names.extend(
            catalog.kinds().filter(|(_, kind)| kind.is_relation()).map(|(_, kind)| format!("{}(", kind.name)),
        ),
        None if is_first => names.extend(KEYWORDS.into_iter().chain(["help", "quit"]).map(str::to_owned)),
        None => {
            for verb in verbs.iter().filter(|verb| earlier.len() >= 2 + verb.targets.len()) {
                let fields = &catalog.kind(verb.kind).fields;
                names.extend(verb.parameters.iter().map(|given| format!("{}=", fields[given.column].name)));
            }
        }
        Some(_) => {}
    }
    names
}

/// The candidates in a `start` or `set` line: trees, parameters, and objects as values. None for any other
/// line.
fn tree_names(scenario: &Scenario, before: &str) -> Option<Vec<String>> {
    let (content, tree_set) = (&scenario.content, &scenario.tree_set);
    let words: Vec<&str> =
        before.split_whitespace().skip_while(|word| ["try", "begin", "refuse"].contains(word)).collect();
    let setting = |name: &str| format!("{name}=");
    Some(match words.as_slice() {
        ["start"] => tree_set.trees.iter().map(|tree| script_name(&tree.name.short)).collect(),
        ["start" | "set", _, ..] if before.trim_end().ends_with(['=', '[', ',']) => {
            let wholes = content.objects.iter().filter(|spec| spec.owner.is_none());
            wholes.map(|spec| script_name(&spec.name)).collect()
        }
        ["start", tree, ..] => {
            let tree = tree_set.find(content, content.pack, tree).ok()?;
            let parameters = tree_set.trees[tree].parameters.iter().map(|parameter| parameter.name.as_str());
            parameters.chain(["priority"]).map(setting).collect()
        }
        ["set", agent, ..] => tree_set.agent_entries(content.find(agent)?).map(setting).collect(),
        _ => return None,
    })
}

fn is_expression(line: &str) -> bool {
    line.split_whitespace().next().is_some_and(|first| ["expect", "show", "wait"].contains(&first))
}
