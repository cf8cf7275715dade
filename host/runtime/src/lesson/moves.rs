//! Describes a planner's action as a script line and as localized text.
use storm_language::Localizer;
use storm_training::Action;
use storm_world::{
    Datum, ObjectId, Scalar, Setting, TICKS_PER_SECOND, Value, World, format_number, seconds_in,
};

use crate::script::quote;
use crate::script_name;

/// An action, as a script line and in a form that can be localized.
#[derive(Clone, Debug)]
pub struct ActionDescription {
    pub line: String,
    pub actor: Option<Datum>,
    verb: String,
    targets: Vec<Datum>,
    values: Vec<(String, Datum)>,
}

fn format_value(Setting { value, value_type, .. }: &Setting, world: &World) -> String {
    match (value, value_type.scalar) {
        (Value::Text(text), _) => quote(text),
        (Value::Object(Some(object)), _) => storm_training::showing::quote_path(&world.name(*object)),
        (Value::Vector(vector), Scalar::Vector) => {
            format!("[{}]", vector.to_array().map(|si| value_type.unit.display(si)).join(", "))
        }
        (Value::Number(si), _) => value_type.unit.display(*si),
        (other, _) => world.format_value(other),
    }
}

impl ActionDescription {
    pub fn of(action: &Action, world: &World) -> Self {
        let name = |object: &ObjectId| script_name(&world.name(*object));
        let plain = |line: String, verb: &str, values: Vec<(String, Datum)>| Self {
            line,
            actor: action.actor().map(|actor| world.mention(actor)),
            verb: verb.to_owned(),
            targets: Vec::new(),
            values,
        };
        match action {
            Action::Request(request) => {
                let words = [name(&request.actor), request.verb.clone()]
                    .into_iter()
                    .chain(request.targets.iter().map(name));
                let settings = request
                    .settings
                    .iter()
                    .map(|setting| format!("{}={}", setting.name, format_value(setting, world)));
                let values = request.settings.iter().map(|setting| {
                    (setting.name.clone(), world.datum(&setting.value, &setting.value_type.unit))
                });
                Self {
                    targets: request.targets.iter().map(|target| world.mention(*target)).collect(),
                    ..plain(
                        words.chain(settings).collect::<Vec<String>>().join(" "),
                        &request.verb,
                        values.collect(),
                    )
                }
            }
            Action::Stop(actor) => plain(format!("{} stop", name(actor)), "stop", Vec::new()),
            Action::Answer(actor, text) => {
                let is_plain = !text.contains(['#', '"', '\'', '`', '&']);
                let quoted = if is_plain { text.clone() } else { quote(text) };
                plain(
                    format!("{} answer {quoted}", name(actor)),
                    "answer",
                    vec![(String::new(), Datum::text(text))],
                )
            }
            Action::Wait(ticks) => {
                let seconds = format!("{} s", format_number(seconds_in(*ticks)));
                let is_exact = (2 * ticks).is_multiple_of(u64::from(TICKS_PER_SECOND));
                let line = if is_exact { format!("wait {seconds}") } else { format!("wait {ticks} tick") };
                plain(
                    line,
                    "wait",
                    vec![(String::new(), Datum::Text(format!("{} s", seconds_in(*ticks).ceil())))],
                )
            }
        }
    }

    /// Formats the action like a menu item: `Screw: nut 3 (torque 20 ft-lb)`.
    pub fn localize(&self, localizer: &Localizer) -> String {
        let label = |target: &Datum| match target {
            Datum::Object { name, label } => localizer.label(name, label),
            other => localizer.datum(other),
        };
        let values = self.values.iter().map(|(name, value)| {
            format!("{} {}", localizer.word(name), localizer.datum(value)).trim().to_owned()
        });
        let targets: Vec<String> = self.targets.iter().map(label).collect();
        let values: Vec<String> = values.collect();
        let objects = match (targets.join(" → "), values.join(", ")) {
            (targets, values) if targets.is_empty() || values.is_empty() => targets + &values,
            (targets, values) => format!("{targets} ({values})"),
        };
        match objects.is_empty() {
            true => localizer.verb(&self.verb),
            false => localizer.text("move", &[("verb", &localizer.verb(&self.verb)), ("objects", &objects)]),
        }
    }
}
