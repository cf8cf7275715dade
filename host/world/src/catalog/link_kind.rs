//! Links what capacities and relations have in common: fields, interfaces, views and messages.

use itertools::Itertools;

use super::link::{DeclaredKind, LinkProblem, LinkProblems, declared_twice, require_identifier};
use super::{
    Catalog, Code, Command, Field, Formation, HostEvent, InterfaceId, Kind, KindId, MessageLayout, Module,
    Operation, PackId, Relation, Topic, View,
};
use crate::expr::Scope;
use crate::{Problem, ValueType, declarations};

impl Catalog {
    pub(super) fn define_kind(
        &mut self,
        module: &Module,
        entry: u32,
        declared: &declarations::Kind,
    ) -> Result<KindId, LinkProblem> {
        require_identifier(&declared.name)?;
        let formation = match declared.relation.as_ref().map(|relation| &relation.formation) {
            None => Formation::Capacity,
            Some(declarations::Formation::Composite) => Formation::Composite,
            Some(declarations::Formation::Humanoid) => Formation::Humanoid,
            // What a relation spans is resolved with its roles, once every kind has a name.
            Some(declarations::Formation::Started | declarations::Formation::Spans(_)) => Formation::Started,
        };
        let mut kind = Kind {
            name: self.name(module.pack, &declared.name),
            doc: declared.doc.clone(),
            provider: module.description.name.clone(),
            origin: module.origin.clone(),
            code: module.plugin.map(|plugin| Code { plugin, entry }),
            fields: Field::link_all(&declared.fields)?,
            declared_fields: declared.fields.len(),
            interface_columns: Vec::new(),
            views: Vec::new(),
            handles: Vec::new(),
            sends: Vec::new(),
            wordings: Vec::new(),
            gestures: Vec::new(),
            relation: Relation { formation, ..Relation::default() },
        };
        if let Some(earlier) = self.kinds.iter().find(|other| other.name.full == kind.name.full) {
            return Err(declared_twice(&kind.name.full, &earlier.origin, &kind.origin).into());
        }
        for name in &declared.implements {
            self.implement(&mut kind, name)
                .map_err(|problem| LinkProblem { text: Some(name.clone()), problem })?;
        }
        if kind.fields.len() > Kind::FIELDS_AT_MOST {
            return Err(Problem::new(format!("it can have {} fields at most", Kind::FIELDS_AT_MOST)).into());
        }
        self.kinds.push(kind);
        Ok(KindId(self.kinds.len() as u32 - 1))
    }

    fn implement(&self, kind: &mut Kind, name: &str) -> Result<(), Problem> {
        let id = self.find_interface(kind.name.pack, name)?;
        if id == InterfaceId::OBJECT {
            return Err(Problem::new("only the host implements `storm:object`"));
        }
        let mut columns: Vec<usize> = Vec::new();
        for field in &self.interface(id).fields {
            let column = Field::find(&kind.fields, &field.name).unwrap_or(kind.fields.len());
            match kind.fields.get_mut(column) {
                Some(existing) => {
                    let agreement = field.require_agreement(existing);
                    agreement.map_err(|problem| problem.within(format_args!("in `{name}`")))?;
                    existing.hidden |= field.hidden;
                }
                None => kind.fields.push(field.clone()),
            }
            columns.push(column);
        }
        kind.interface_columns.push((id, columns));
        Ok(())
    }

    pub(super) fn link_behavior(&mut self, entry: &DeclaredKind<'_>, problems: &mut LinkProblems) {
        let declared = entry.declared;
        let pack = self.kind(entry.id).name.pack;
        let role = |name: &str| self.relation(entry.id).role_position(name);
        let views = problems.successes(declared.views.iter().map(|view| self.view(pack, view, role)));
        let layout = |(position, signature): (usize, &declarations::Signature)| {
            self.link_message(pack, position, signature)
                .map_err(|problem| problem.within(format_args!("`{}`", signature.name)))
        };
        let handles = problems.successes(declared.handles.iter().enumerate().map(layout));
        let sends = problems.successes(declared.sends.iter().enumerate().map(layout));
        let scope = Scope::of_kind(self, entry.id);
        let wordings = declared.wordings.iter().filter_map(|text| problems.template(text, &scope)).collect();
        let kind = &mut self.kinds[entry.id.index()];
        kind.views = views;
        kind.handles = handles;
        kind.sends = sends;
        kind.wordings = wordings;
        problems.ok_or_record(self.check_messages(self.kind(entry.id)));
        if let Some(relation) = &declared.relation {
            self.link_relation(entry.id, relation, problems);
        }
    }

    pub(super) fn view(
        &self,
        pack: PackId,
        declared: &declarations::View,
        role: impl Fn(&str) -> Result<usize, Problem>,
    ) -> Result<View, Problem> {
        let interface = self.find_interface(pack, &declared.interface)?;
        let definition = &self.interface(interface).fields;
        let fields: Result<Vec<usize>, Problem> =
            declared.fields.iter().map(|field| Field::position_of_declared(definition, field)).collect();
        Ok(View {
            role: declared.role.as_deref().map(role).transpose()?,
            interface,
            fields: fields.map_err(|problem| problem.within(format_args!("in `{}`", declared.interface)))?,
            watched: declared.watched,
        })
    }

    fn link_message(
        &self,
        pack: PackId,
        position: usize,
        declared: &declarations::Signature,
    ) -> Result<MessageLayout, Problem> {
        let topic = match declared.owner.as_str() {
            "storm:earlier@1" => {
                let parameters = Field::link_all(&declared.parameters)?;
                let positions: Vec<usize> = (0..parameters.len()).collect();
                return Ok(MessageLayout { topic: Topic::MigrationHook(position), parameters, positions });
            }
            "storm:verbs@1" => return Err(Problem::new("only a tree node requests verbs")),
            "storm:host@1" => Topic::Operation(Operation::find(&declared.name)?),
            "storm:events@1" => Topic::Event(HostEvent::find(&declared.name)?),
            owner @ ("storm:relations@1" | "storm:children@1") => Topic::Start {
                kind: self.find_startable(pack, &declared.name)?,
                is_child: owner == "storm:children@1",
            },
            owner => {
                let interface = self.find_interface(pack, owner)?;
                Topic::Command(interface, self.find_command(interface, &declared.name)?)
            }
        };
        let parameters = self.parameters(topic);
        let positions =
            declared.parameters.iter().map(|field| Field::position_of_declared(&parameters, field));
        Ok(MessageLayout { topic, positions: positions.try_collect()?, parameters })
    }

    pub(crate) fn find_command(&self, interface: InterfaceId, name: &str) -> Result<usize, Problem> {
        let names = || self.interface(interface).commands.iter().map(|command| &command.name);
        names().position(|command| command == name).ok_or_else(|| Problem::unknown("command", name, names()))
    }

    /// Finds a relation that can be started. Composites and spanning relations cannot, since the host
    /// maintains them.
    pub(crate) fn find_startable(&self, pack: PackId, name: &str) -> Result<KindId, Problem> {
        let kind = self.find_relation(pack, name)?;
        match self.relation(kind).formation {
            Formation::Started => Ok(kind),
            _ => Err(Problem::new(format!("`{name}` cannot be started: the engine keeps it"))),
        }
    }

    pub(crate) fn parameters(&self, topic: Topic) -> Vec<Field> {
        match topic {
            Topic::Command(interface, command) => {
                self.interface(interface).commands[command].parameters.clone()
            }
            Topic::Operation(operation) => operation.parameters(),
            Topic::Event(event) => event.parameters(),
            // Only the plugin that declares the hook knows its parameters.
            Topic::MigrationHook(_) => Vec::new(),
            Topic::Start { kind, .. } => {
                let roles = self.relation(kind).roles.iter();
                let roles =
                    roles.map(|role| Field::plain(&role.name, ValueType::OBJECT.listed(role.is_list)));
                roles.chain(self.kind(kind).fields.iter().cloned()).collect()
            }
        }
    }

    fn check_messages(&self, kind: &Kind) -> Result<(), Problem> {
        let can_handle = |layout: &MessageLayout| match layout.topic {
            Topic::Event(_) | Topic::MigrationHook(_) => true,
            Topic::Command(interface, _) => kind.columns_of(interface).is_some(),
            _ => false,
        };
        if !kind.handles.iter().all(can_handle) {
            return Err(Problem::new(
                "it can handle only host events and the commands of its own interfaces",
            ));
        }
        for layout in &kind.sends {
            match layout.topic {
                Topic::Event(_) | Topic::MigrationHook(_) => {
                    return Err(Problem::new("only the host sends events"));
                }
                Topic::Command(..) | Topic::Start { is_child: true, .. } if !kind.is_relation() => {
                    return Err(Problem::new("only relations send commands and start sub-relations"));
                }
                _ => {}
            }
        }
        for id in kind.interfaces() {
            let interface = &self.interface(id).name.full;
            for (position, Command { name, optional, .. }) in self.interface(id).commands.iter().enumerate() {
                if !optional && kind.handler(Topic::Command(id, position)).is_none() {
                    return Err(Problem::new(format!(
                        "it implements `{interface}` but does not handle `{name}`"
                    )));
                }
            }
        }
        Ok(())
    }
}
