//! Lists what a plugin offers and what it needs, from its description alone.

use std::collections::BTreeSet;

use storm_world::declarations::{Description, Field, Formation, Interface, Kind, Signature};
use storm_world::plugin::Plugin;

/// A title, and the items under it.
type List = (&'static str, Vec<String>);

fn with_fields(name: &str, fields: &[Field]) -> String {
    let field = |field: &Field| {
        if field.unit.is_empty() { field.name.clone() } else { format!("{} in {}", field.name, field.unit) }
    };
    let fields: Vec<String> = fields.iter().map(field).collect();
    if fields.is_empty() { name.to_owned() } else { format!("{name} ({})", fields.join(", ")) }
}

pub fn offers(description: &Description) -> Vec<List> {
    let interface = |interface: &Interface| {
        with_fields(&format!("{}@{}", interface.name, interface.major), &interface.fields)
    };
    let commands = description.interfaces.iter().flat_map(|interface| {
        let name = |command: &Signature| format!("{}.{}", interface.name, command.name);
        interface.commands.iter().map(move |command| with_fields(&name(command), &command.parameters))
    });
    let capacities = description.kinds.iter().filter(|kind| kind.relation.is_none() && kind.node.is_none());
    let nodes = description.kinds.iter().filter(|kind| kind.node.is_some()).map(|kind| {
        let ports = kind.fields.iter().filter(|field| field.flow.as_ref().is_ok_and(|flow| flow.is_port()));
        with_fields(&kind.name, &ports.cloned().collect::<Vec<Field>>())
    });
    let relations = || description.kinds.iter().filter_map(|kind| Some((kind, kind.relation.as_ref()?)));
    let predicates = relations().map(|(kind, relation)| {
        let roles: Vec<&str> = relation.roles.iter().map(|role| role.name.as_str()).collect();
        format!("{}({})", kind.name, roles.join(", "))
    });
    let verbs = relations().flat_map(|(_, relation)| &relation.verbs).map(|verb| {
        let targets = verb.targets.iter().map(|target| target.to_uppercase());
        targets.fold(verb.name.clone(), |usage, target| format!("{usage} {target}"))
    });
    vec![
        ("capacities", capacities.map(|kind| with_fields(&kind.name, &kind.fields)).collect()),
        ("relations", predicates.collect()),
        ("verbs", verbs.collect()),
        ("nodes", nodes.collect()),
        ("interfaces", description.interfaces.iter().map(interface).collect()),
        ("commands", commands.collect()),
    ]
}

pub fn needs(plugin: &Plugin) -> Vec<List> {
    let Description { interfaces, kinds, .. } = &plugin.description;
    let mut used = BTreeSet::new();
    let mut relations: BTreeSet<&str> = BTreeSet::new();
    let mut guarded = BTreeSet::new();
    for Kind { implements, views, sends, guards, relation, .. } in kinds {
        used.extend(implements.iter().chain(views.iter().map(|view| &view.interface)).map(String::as_str));
        used.extend(relation.iter().flat_map(|relation| &relation.roles).map(|role| role.needs.as_str()));
        guarded.extend(guards.iter().map(|guard| guard.verb.as_str()));
        if let Some(Formation::Spans(over)) = relation.as_ref().map(|relation| &relation.formation) {
            relations.insert(over);
        }
        for Signature { owner, name, .. } in sends {
            match owner.as_str() {
                "storm:relations@1" | "storm:children@1" => relations.insert(name),
                "storm:verbs@1" => guarded.insert(name),
                _ => used.insert(owner),
            };
        }
    }
    let unversioned = |id: &str| id.split('@').next().unwrap_or(id).to_owned();
    used.retain(|id| {
        !id.starts_with("storm:") && interfaces.iter().all(|interface| interface.name != unversioned(id))
    });
    relations.retain(|name| kinds.iter().all(|kind| kind.name != *name));
    for verb in kinds.iter().flat_map(|kind| &kind.relation).flat_map(|relation| &relation.verbs) {
        guarded.remove(verb.name.as_str());
    }
    let listed = |names: BTreeSet<&str>| names.into_iter().map(str::to_owned).collect();
    vec![
        ("interfaces", listed(used)),
        ("relations", listed(relations)),
        ("verbs", listed(guarded)),
        ("imports", plugin.imports.clone()),
    ]
}
