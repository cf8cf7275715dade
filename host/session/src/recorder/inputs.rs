//! Converts a tick's input to its recorded form, which uses names instead of ids, and back.

use serde_json::{Value as Json, json};
use storm_behavior::SmartEventRequest;
use storm_recording::Call;
use storm_sim::{Input, SimState};
use storm_world::catalog::Verb;
use storm_world::{Content, ImposedEffect, ObjectId, Request, Scope, Setting, Value, World};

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

pub(super) fn to_recorded(input: &Input, state: &SimState) -> storm_recording::Input {
    let world = &state.world;
    let name = |object: &ObjectId| world.name(*object);
    let value = |key: &String, value: &Value| (key.clone(), value_to_json(value, world));
    let values = |all: &[(String, Value)]| all.iter().map(|(key, given)| value(key, given)).collect();
    let write =
        |(agent, all): &(_, Vec<_>)| Call { actor: name(agent), values: values(all), ..Call::default() };
    let request = |request: &Request| Call {
        actor: name(&request.actor),
        name: request.verb.clone(),
        targets: request.targets.iter().map(name).collect(),
        values: request.settings.iter().map(|setting| value(&setting.name, &setting.value)).collect(),
        priority: None,
    };
    let event = |request: &SmartEventRequest| Call {
        name: state.behavior.tree_set().trees[request.tree].name.full.clone(),
        values: values(&request.arguments),
        priority: request.priority,
        ..Call::default()
    };
    storm_recording::Input {
        tick: state.tick(),
        stops: input.stops.iter().map(name).collect(),
        requests: input.requests.iter().map(request).collect(),
        events: input.smart_events.iter().map(event).collect(),
        entries: input.writes.iter().map(write).collect(),
        effects: input.imposed_effects.iter().map(|effect| effect.text().to_owned()).collect(),
        answers: input.answers.iter().map(|(actor, text)| (name(actor), text.clone())).collect(),
    }
}

/// None if the input names something that the state's content lacks.
pub(crate) fn from_recorded(input: &storm_recording::Input, state: &SimState) -> Option<Input> {
    let content = state.world.content();
    let values = |call: &Call| -> Option<Vec<(String, Value)>> {
        call.values.iter().map(|(key, json)| Some((key.clone(), value_from_json(json, content)?))).collect()
    };
    let request = |call: &Call| {
        let is_overload = |verb: &&Verb| verb.name == call.name && verb.targets.len() == call.targets.len();
        let fields = || {
            let overloads = content.catalog.verbs().filter(is_overload);
            overloads.flat_map(|verb| {
                let fields = &content.catalog.kind(verb.kind).fields;
                verb.parameters.iter().map(|parameter| &fields[parameter.column])
            })
        };
        let setting = |(name, value): (String, Value)| {
            let value_type = match fields().find(|field| field.name == name) {
                Some(field) => field.value_type.clone(),
                // The tool to use is no parameter of the verb.
                None => value.as_object().map(|_| storm_world::ValueType::OBJECT)?,
            };
            Some(Setting { name, value, value_type })
        };
        Some(Request {
            actor: content.find(&call.actor)?,
            verb: call.name.clone(),
            targets: call.targets.iter().map(|target| content.find(target)).collect::<Option<_>>()?,
            settings: values(call)?.into_iter().map(setting).collect::<Option<_>>()?,
        })
    };
    let event = |call: &Call| {
        let tree = state.behavior.tree_set().trees.iter().position(|tree| tree.name.full == call.name)?;
        Some(SmartEventRequest { tree, priority: call.priority, arguments: values(call)? })
    };
    let write = |call: &Call| Some((content.find(&call.actor)?, values(call)?));
    let effect = |text: &String| ImposedEffect::compile(text, &Scope::of_scenario(content)).ok();
    let answer = |(actor, text): &(String, String)| Some((content.find(actor)?, text.clone()));
    Some(Input {
        stops: input.stops.iter().map(|actor| content.find(actor)).collect::<Option<_>>()?,
        requests: input.requests.iter().map(request).collect::<Option<_>>()?,
        smart_events: input.events.iter().map(event).collect::<Option<_>>()?,
        writes: input.entries.iter().map(write).collect::<Option<_>>()?,
        imposed_effects: input.effects.iter().map(effect).collect::<Option<_>>()?,
        answers: input.answers.iter().map(answer).collect::<Option<_>>()?,
    })
}
