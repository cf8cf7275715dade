//! A reference made from what the loaded plugins and packs declare.

use storm_behavior::palette::{self, Listing, Port};
use storm_pack::{Blueprint, Scenario};
use storm_story::Action;
use storm_world::catalog::{Command, Condition, Field, Interface, KindId, Parameter, Relation, Role, Verb};
use storm_world::declarations::Access;
use storm_world::{Catalog, Expression, Value, ValueType, format_number};

/// The reference entry for one type, capacity, verb or other declaration.
pub struct Page {
    pub category: &'static str,
    pub name: String,
    /// The full name, or the usage of a verb or an action.
    pub heading: String,
    pub doc: String,
    pub sections: Vec<Section>,
}

/// A titled list of terms, each with its description.
pub type Section = (&'static str, Vec<(String, String)>);

/// Every page, sorted by category and then by name.
pub fn pages(scenario: &Scenario) -> Vec<Page> {
    let catalog = &scenario.content.catalog;
    let types =
        scenario.types.iter().map(|(name, blueprint)| type_page(&name.short, &name.full, blueprint, catalog));
    // An interface that shares its name with a kind is described on that kind's page.
    let separate = catalog
        .interfaces()
        .filter(|(_, interface)| !catalog.kinds().any(|(_, kind)| kind.name.full == interface.name.full));
    let mut pages: Vec<Page> = types
        .chain(
            catalog
                .kinds()
                .filter(|(_, kind)| !kind.name.short.starts_with("doing_"))
                .map(|(id, _)| kind_page(id, catalog)),
        )
        .chain(separate.map(|(_, interface)| interface_page(interface)))
        .chain(catalog.verbs().map(|verb| verb_page(verb, catalog)))
        .chain(
            palette::builtins()
                .chain(catalog.nodes().map(|(_, node)| palette::of_node(node)))
                .map(|node| node_page("node", node)),
        )
        .chain(scenario.tree_set.trees.iter().map(|tree| node_page("tree", palette::of_tree(tree))))
        .chain(scenario.actions.0.iter().map(|action| action_page(action, scenario)))
        .collect();
    let rank = |page: &Page| {
        ["type", "capacity", "interface", "verb", "relation", "node", "tree", "action"]
            .iter()
            .position(|category| *category == page.category)
    };
    pages.sort_by_cached_key(|page| (rank(page), page.name.clone()));
    pages
}

fn literal(value: &Value, value_type: &ValueType) -> String {
    match value {
        Value::Flag(flag) => flag.to_string(),
        Value::Number(si) => value_type.unit.display(*si),
        Value::Text(text) => format!("{text:?}"),
        Value::Object(_) => "none".to_owned(),
        Value::Vector(vector) => {
            format!("[{}]", vector.to_array().map(format_number).join(", "))
        }
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(|item| literal(item, value_type)).collect::<Vec<String>>().join(", ")
        ),
    }
}

fn field_row(field: &Field) -> (String, String) {
    let choices = if field.choices.is_empty() {
        String::new()
    } else {
        format!(" One of {}.", field.choices.join(", "))
    };
    let hidden = if field.hidden { " Hidden from trainees." } else { "" };
    (
        format!("{} = {}", field.name, literal(&field.default, &field.value_type)),
        format!("{}{choices}{hidden}", field.doc),
    )
}

fn command_rows(interface: &Interface) -> Vec<(String, String)> {
    let row = |command: &Command| {
        let parameters: Vec<&str> =
            command.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        (
            format!("{}({})", command.name, parameters.join(", ")),
            format!("{}{}", command.doc, if command.optional { " Optional." } else { "" }),
        )
    };
    interface.commands.iter().map(row).collect()
}

fn role_rows(relation: &Relation, catalog: &Catalog) -> Vec<(String, String)> {
    let row = |role: &Role| {
        let access = match role.access {
            Access::Shared => "",
            Access::Exclusive => ", exclusive",
            Access::Takeover => ", taken over",
        };
        (
            role.name.clone(),
            format!(
                "needs {}; {}{access}",
                catalog.interface(role.needs).name,
                role.describe_source(relation)
            ),
        )
    };
    relation.roles.iter().map(row).collect()
}

fn condition_rows<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Vec<(String, String)> {
    conditions
        .into_iter()
        .map(|condition| (condition.otherwise.code.to_string(), condition.text().to_owned()))
        .collect()
}

fn type_page(name: &str, full: &str, blueprint: &Blueprint, catalog: &Catalog) -> Page {
    let capacity = |id: &_| {
        let kind = catalog.kind(*id);
        let settings = blueprint.settings.iter().filter(|setting| setting.0 == *id);
        let settings = settings.map(|(_, column, value)| {
            format!("{} = {}", kind.fields[*column].name, literal(value, &kind.fields[*column].value_type))
        });
        (kind.name.short.clone(), settings.collect::<Vec<String>>().join(", "))
    };
    let part = |(name, part): &(String, std::sync::Arc<Blueprint>)| {
        (name.clone(), part.archetype.lineage.first().map(ToString::to_string).unwrap_or_default())
    };
    let mut shape: Vec<(String, String)> = blueprint
        .archetype
        .lineage
        .iter()
        .skip(1)
        .take(1)
        .map(|parent| ("is".to_owned(), parent.short.clone()))
        .collect();
    let size = blueprint.archetype.size.to_array().map(format_number).join(" × ");
    shape.push((
        "size".to_owned(),
        format!("{size} m{}", if blueprint.archetype.solid { ", solid" } else { "" }),
    ));
    let sections = vec![
        ("body", shape),
        ("with", blueprint.archetype.kinds.iter().map(capacity).collect()),
        ("parts", blueprint.parts.iter().map(part).collect()),
    ];
    Page {
        category: "type",
        name: name.to_owned(),
        heading: full.to_owned(),
        doc: blueprint.doc.clone(),
        sections,
    }
}

fn kind_page(id: KindId, catalog: &Catalog) -> Page {
    let kind = catalog.kind(id);
    let relation = catalog.relation(id);
    let interfaces = || kind.interfaces().map(|id| catalog.interface(id));
    let fields = kind
        .fields
        .iter()
        .enumerate()
        .filter(|(column, field)| !field.detail && (kind.is_public(*column) || !field.doc.is_empty()));
    let needs_kind = |verb: &&Verb| {
        catalog
            .relation(verb.kind)
            .roles
            .iter()
            .any(|role| kind.interfaces().any(|interface| interface == role.needs))
    };
    let sections = vec![
        ("roles", role_rows(relation, catalog)),
        ("fields", fields.map(|(_, field)| field_row(field)).collect()),
        ("commands", interfaces().flat_map(command_rows).collect()),
        ("requires", condition_rows(&relation.requires)),
        ("lasts while", condition_rows(&relation.lasts_while)),
        (
            "implements",
            interfaces()
                .map(|interface| (format!("{}@{}", interface.name.full, interface.major), String::new()))
                .collect(),
        ),
        (
            "used by",
            catalog.verbs().filter(needs_kind).map(|verb| (catalog.usage(verb), String::new())).collect(),
        ),
    ];
    let doc = format!("{} (From {}.)", kind.doc, kind.provider);
    Page {
        category: if kind.is_given_by_content() { "capacity" } else { "relation" },
        name: kind.name.short.clone(),
        heading: kind.name.full.clone(),
        doc,
        sections,
    }
}

fn interface_page(interface: &Interface) -> Page {
    let sections = vec![
        ("fields", interface.fields.iter().map(field_row).collect()),
        ("commands", command_rows(interface)),
    ];
    let heading = format!("{}@{}", interface.name.full, interface.major);
    Page {
        category: "interface",
        name: interface.name.short.clone(),
        heading,
        doc: interface.doc.clone(),
        sections,
    }
}

fn verb_page(verb: &Verb, catalog: &Catalog) -> Page {
    let kind = catalog.kind(verb.kind);
    let relation = catalog.relation(verb.kind);
    let parameter = |parameter: &Parameter| {
        let field = &kind.fields[parameter.column];
        let clause = |label: &str, expression: &Option<Expression>| {
            expression.as_ref().map(|given| format!(", {label} {}", given.text())).unwrap_or_default()
        };
        let range = clause("by default", &parameter.default)
            + &clause("from", &parameter.minimum)
            + &clause("up to", &parameter.maximum);
        let drives = parameter.drives.as_ref().map(|driven| format!(" Drives {driven}.")).unwrap_or_default();
        (field.name.clone(), format!("{} It is {}{range}.{drives}", field.doc, field.value_type))
    };
    let wordings = relation
        .roles
        .iter()
        .flat_map(|role| role.lacking.iter().chain(&role.occupied))
        .chain(&kind.wordings);
    let sections = vec![
        ("roles", role_rows(relation, catalog)),
        ("parameters", verb.parameters.iter().map(parameter).collect()),
        ("conditions", condition_rows(relation.requires.iter().chain(&verb.conditions))),
        (
            "other codes",
            wordings.map(|wording| (wording.code.to_string(), wording.text.to_string())).collect(),
        ),
        ("gestures", kind.gestures.iter().map(|gesture| (gesture.name.clone(), String::new())).collect()),
        ("may change", verb.changes.iter().map(|change| (change.clone(), String::new())).collect()),
    ];
    Page {
        category: "verb",
        name: verb.name.clone(),
        heading: format!("ACTOR {}", catalog.usage(verb)),
        doc: verb.doc.clone(),
        sections,
    }
}

fn action_page(action: &Action, scenario: &Scenario) -> Page {
    let listed = |expressions: &[Expression]| {
        expressions.iter().map(|expression| (expression.text().to_owned(), String::new())).collect()
    };
    let names = action.parameters.iter().map(|(name, _)| name.to_uppercase());
    Page {
        category: "action",
        name: action.name.short.clone(),
        heading: [action.name.short.clone()].into_iter().chain(names).collect::<Vec<String>>().join(" "),
        doc: action.doc.clone(),
        sections: vec![
            (
                "parameters",
                action
                    .parameters
                    .iter()
                    .map(|(name, kind)| (name.clone(), kind.name(&scenario.content).to_owned()))
                    .collect(),
            ),
            ("preconditions", listed(&action.preconditions)),
            (
                "marks",
                action.marks.iter().map(|mark| (mark.name.clone(), mark.among.text().to_owned())).collect(),
            ),
            ("effects", listed(&action.effects)),
            ("tree", vec![(scenario.tree_set.trees[action.tree].name.short.clone(), String::new())]),
        ],
    }
}

fn node_page(category: &'static str, listing: Listing) -> Page {
    let row = |Port { name, direction, type_name, default, is_required, doc }: Port| {
        let term = default.map_or(name.clone(), |default| format!("{name} = {default}"));
        let kind = [
            if is_required { "required" } else { "" },
            if direction == "input" { "" } else { direction },
            &type_name,
        ];
        let kind = kind.into_iter().filter(|word| !word.is_empty()).collect::<Vec<&str>>().join(", ");
        (term, if kind.is_empty() { doc } else { format!("({kind}) {doc}") })
    };
    Page {
        category,
        heading: format!("{} ({})", listing.name, listing.category.to_lowercase()),
        name: listing.name,
        doc: listing.doc,
        sections: vec![("ports", listing.ports.into_iter().map(row).collect())],
    }
}
