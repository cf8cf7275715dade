//! Describes a planner's action as a script line and as localized text.
use storm_language::Localizer;
use storm_training::Action;
use storm_world::{Datum, World, seconds_in};

use storm_script::{Command, Expectation};

/// An action, as a script line and in a form that can be localized.
#[derive(Clone, Debug)]
pub struct ActionDescription {
    pub line: String,
    pub actor: Option<Datum>,
    verb: String,
    targets: Vec<Datum>,
    values: Vec<(String, Datum)>,
}

impl ActionDescription {
    pub fn of(action: &Action, world: &World) -> Self {
        let unnamed = |text: String| vec![(String::new(), Datum::Text(text))];
        let (verb, targets, values) = match action {
            Action::Request(request) => {
                let values = request.settings.iter().map(|setting| {
                    (setting.name.clone(), world.datum(&setting.value, &setting.value_type.unit))
                });
                (request.verb.as_str(), request.targets.as_slice(), values.collect())
            }
            Action::Stop(_) => ("stop", &[][..], Vec::new()),
            Action::Answer(_, text) => ("answer", &[][..], unnamed(text.clone())),
            Action::Wait(ticks) => ("wait", &[][..], unnamed(format!("{} s", seconds_in(*ticks).ceil()))),
        };
        Self {
            line: Command::of_action(action, Expectation::Plain, world).to_string(),
            actor: action.actor().map(|actor| world.mention(actor)),
            verb: verb.to_owned(),
            targets: targets.iter().map(|target| world.mention(*target)).collect(),
            values,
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
