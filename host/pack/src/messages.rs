//! Lists the messages that a scenario can show, for translators.

use std::collections::BTreeSet;

use itertools::{Itertools, chain};
use storm_language::{Language, Localizer, slug};
use storm_procedure::Task;
use storm_world::catalog::PackId;
use storm_world::{ObjectId, ObjectSpec, Template};

use crate::Scenario;

/// A message that a language lacks.
pub struct Untranslated {
    pub id: String,
    /// The text as it was written, in Fluent.
    pub text: String,
    /// The imported pack that declares the message, or `storm` for the host. The scenario's own have none.
    pub import: Option<String>,
}

impl Scenario {
    /// Every message template that the engine or the tutor can show for this scenario.
    fn templates(&self) -> Vec<&Template> {
        let catalog = &self.content.catalog;
        let mut words = Vec::new();
        if let Some(procedure) = &self.procedure {
            for step in &procedure.steps {
                words.extend(step.say.iter().chain(&step.hint).chain(&step.warning));
                if let Task::Ask(question) = &step.task {
                    words.extend(question.choices.iter().map(|(_, choice)| choice));
                }
            }
            words.extend(procedure.rules.iter().flat_map(|rule| chain!([&rule.say], &rule.warning)));
            words.extend(procedure.plots.iter().map(|(title, _)| title));
        }
        let of_kinds = catalog.kinds().flat_map(|(id, _)| catalog.templates(id));
        words.into_iter().map(|wording| &wording.template).chain(of_kinds).collect()
    }

    /// The messages that a language lacks, with the scenario's own first.
    pub fn untranslated(&self, localizer: &Localizer) -> Vec<Untranslated> {
        let language = &localizer.language;
        let content = &self.content;
        let roles = self.procedure.iter().flat_map(|procedure| &procedure.roles);
        let roles = roles.filter(|role| content.find(&role.name).is_none());
        let roles = roles.map(|role| (format!("word-{}", role.name), role.name.clone()));
        let verbs = content.catalog.verbs().filter(|verb| !verb.is_unlisted);
        let verbs = verbs.map(|verb| {
            let message = (slug(&format!("verb-{}", verb.name)), localizer.verb(&verb.name));
            (content.catalog.kind(verb.kind).name.pack, message)
        });
        let verbs = verbs.filter(|(_, (id, _))| language.translation(id).is_none());
        let headings = [("title", &self.title), ("about", &self.about)]
            .map(|(id, text)| (id.to_owned(), text.trim().replace('\n', " ")));
        let faults =
            content.faults.iter().map(|fault| (format!("fault-{}", fault.name), fault.label.clone()));
        let plain = chain!(headings, faults, roles)
            .filter(|(id, text)| !text.is_empty() && language.translation(id).is_none());
        let catalog = &content.catalog;
        let role_needs: BTreeSet<_> =
            catalog.kinds().flat_map(|(id, _)| &catalog.relation(id).roles).map(|role| role.needs).collect();
        // A part that has no size and no label, and takes part in nothing, only holds data for its owner.
        let is_mentioned = |spec: &ObjectSpec| {
            let mut interfaces =
                spec.archetype.kinds.iter().flat_map(|kind| catalog.kind(*kind).interfaces());
            !spec.label.contains('.')
                || spec.archetype.size.max_element() > 0.0
                || interfaces.any(|interface| role_needs.contains(&interface))
        };
        // People's names need no translation, and nor do letters and numbers that name parts.
        let needs_translation = |(position, spec): &(usize, &ObjectSpec)| {
            let is_personal =
                content.with_owners(ObjectId::authored(*position)).any(|owner| content.is_humanoid(owner));
            let piece = spec.label.rsplit('.').next().unwrap_or_default();
            let is_word = |text: &str| {
                text.len() > 1
                    && !text.contains(char::is_numeric)
                    && text.chars().any(|letter| !letter.is_uppercase())
            };
            // An author's own label, such as "cap screw 2", needs it if any of it is a word.
            let is_written = piece.contains(' ') && piece.split(' ').any(is_word);
            !is_personal
                && (is_written || !spec.archetype.kinds.is_empty())
                && is_mentioned(spec)
                && (spec.owner.is_none() || is_word(piece) || is_written)
        };
        let labels = content.objects.iter().enumerate().filter(needs_translation);
        let labels = labels.filter(|(_, spec)| !localizer.has_label(&spec.name, &spec.label));
        let labels = labels.map(|(_, spec)| (format!("label-{}", spec.name), spec.label.clone()));
        let has_words = |template: &&Template| {
            let mut literals = template.pattern.split('{').filter_map(|piece| piece.rsplit('}').next());
            literals.any(|text| text.contains(char::is_alphabetic))
        };
        let templates = self.templates().into_iter().filter(has_words);
        let phrases = templates
            .filter_map(|template| Some((template.namespace.pack, language.missing_message(template)?)));
        let names = plain.chain(labels).map(|(id, text)| (content.pack, (slug(&id), text)));
        let of_host = language.missing_host_messages().into_iter().map(|message| (PackId::HOST, message));
        let messages = chain!(names, verbs, phrases, of_host).map(|(pack, (id, text))| Untranslated {
            id,
            text,
            import: self.imported_packs.get(&pack).cloned(),
        });
        let messages = messages.sorted_by_key(|message| message.import.is_some());
        messages.unique_by(|message| message.id.clone()).collect()
    }

    /// The ids that the scenario's messages are looked up by, except those with a `label-`, `verb-` or
    /// `word-` prefix.
    pub fn message_ids(&self) -> Vec<String> {
        let catalog = &self.content.catalog;
        self.templates()
            .into_iter()
            .chain(catalog.kinds().map(|(id, _)| &catalog.relation(id).phrase))
            .chain(catalog.nodes().flat_map(|(_, node)| &node.wordings))
            .flat_map(Language::ids_of)
            .chain(self.content.faults.iter().map(|fault| slug(&format!("fault-{}", fault.name))))
            .chain(["title", "about"].map(str::to_owned))
            .collect()
    }
}
