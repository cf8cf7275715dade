//! A tick's input by name, and back.

use serde_json::{Value as Json, json};
use storm_behavior::Wish;
use storm_recording::Call;
use storm_sim::{Input, Moment};
use storm_world::catalog::Verb;
use storm_world::{Content, Decree, ObjectId, Request, Scope, Setting, Value, World};

fn value_to_json(value: &Value, world: &World) -> Json {
    match value {
        Value::Flag(flag) => json!(flag),
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(**text),
        Value::Object(None) => Json::Null,
        Value::Object(Some(object)) => match world.content().spec(*object) {
            Some(spec) => json!({ "object": spec.name }),
            None => json!({ "relation": object }),
        },
        Value::Vector(vector) => json!({ "vector": vector.to_array() }),
        Value::List(items) => items.iter().map(|item| value_to_json(item, world)).collect(),
    }
}

fn value_from_json(json: &Json, content: &Content) -> Option<Value> {
    Some(match json {
        Json::Null => Value::Object(None),
        Json::Bool(flag) => Value::Flag(*flag),
        Json::Number(number) => Value::Number(number.as_f64()?),
        Json::String(text) => Value::text(text),
        Json::Array(items) => Value::list(
            items.iter().map(|item| value_from_json(item, content)).collect::<Option<Vec<Value>>>()?,
        ),
        Json::Object(keys) => match keys.iter().next().map(|(key, inner)| (key.as_str(), inner.clone()))? {
            ("object", name) => Value::object(content.find(name.as_str()?)?),
            ("relation", id) => Value::object(serde_json::from_value(id).ok()?),
            (_, numbers) => Value::vector(serde_json::from_value(numbers).ok()?),
        },
    })
}

pub(super) fn by_name(input: &Input, moment: &Moment) -> storm_recording::Input {
    let world: &World = &moment.world;
    let name = |object: &ObjectId| world.name(*object);
    let values = |all: &[(String, Value)]| {
        all.iter().map(|(key, own)| (key.clone(), value_to_json(own, world))).collect()
    };
    let request = |own: &Request| Call {
        actor: name(&own.actor),
        name: own.verb.clone(),
        targets: own.targets.iter().map(name).collect(),
        values: own.settings.iter().map(|own| (own.name.clone(), value_to_json(&own.value, world))).collect(),
        priority: None,
    };
    let event = |own: &Wish| Call {
        name: moment.behavior.repertoire().trees[own.tree].name.full.clone(),
        values: values(&own.arguments),
        priority: own.priority,
        ..Call::default()
    };
    storm_recording::Input {
        tick: moment.tick(),
        stops: input.stops.iter().map(name).collect(),
        requests: input.requests.iter().map(request).collect(),
        events: input.wishes.iter().map(event).collect(),
        entries: input
            .writes
            .iter()
            .map(|(agent, own)| Call { actor: name(agent), values: values(own), ..Call::default() })
            .collect(),
        effects: input.decrees.iter().map(|own| own.text().to_owned()).collect(),
        answers: input.answers.iter().map(|(actor, text)| (name(actor), text.clone())).collect(),
    }
}

/// None if it names what the moment's content lacks.
pub(super) fn resolved(input: &storm_recording::Input, moment: &Moment) -> Option<Input> {
    let content: &Content = moment.world.content();
    let values = |call: &Call| -> Option<Vec<(String, Value)>> {
        call.values.iter().map(|(key, own)| Some((key.clone(), value_from_json(own, content)?))).collect()
    };
    let request = |call: &Call| {
        let fields = |verb: &Verb| {
            verb.parameters
                .iter()
                .map(|own| &content.catalog.kind(verb.kind).fields[own.column])
                .collect::<Vec<_>>()
        };
        let overloads = || {
            content
                .catalog
                .verbs()
                .filter(|verb| verb.name == call.name && verb.targets.len() == call.targets.len())
        };
        let setting = |(name, value): (String, Value)| {
            let value_type = match overloads().flat_map(fields).find(|field| field.name == name) {
                Some(field) => field.value_type.clone(),
                // The tool to use is no parameter of the verb.
                None => value.as_object().map(|_| storm_world::ValueType::OBJECT)?,
            };
            Some(Setting { name, value, value_type })
        };
        Some(Request {
            actor: content.find(&call.actor)?,
            verb: call.name.clone(),
            targets: call.targets.iter().map(|own| content.find(own)).collect::<Option<_>>()?,
            settings: values(call)?.into_iter().map(setting).collect::<Option<_>>()?,
        })
    };
    let event = |call: &Call| {
        let tree: usize =
            moment.behavior.repertoire().trees.iter().position(|own| own.name.full == call.name)?;
        Some(Wish { tree, priority: call.priority, arguments: values(call)? })
    };
    Some(Input {
        stops: input.stops.iter().map(|own| content.find(own)).collect::<Option<_>>()?,
        requests: input.requests.iter().map(request).collect::<Option<_>>()?,
        wishes: input.events.iter().map(event).collect::<Option<_>>()?,
        writes: input
            .entries
            .iter()
            .map(|own| Some((content.find(&own.actor)?, values(own)?)))
            .collect::<Option<_>>()?,
        decrees: input
            .effects
            .iter()
            .map(|own| Decree::compile(own, &Scope::of_scenario(content)).ok())
            .collect::<Option<_>>()?,
        answers: input
            .answers
            .iter()
            .map(|(actor, text)| Some((content.find(actor)?, text.clone())))
            .collect::<Option<_>>()?,
    })
}
