//! The component's exports: each batch is taken apart into calls on one instance at a time.

use std::any::TypeId;
use std::sync::Once;

use crate::bindings::storm::plugin::columns::{Batch, Outcome};
use crate::bindings::storm::plugin::declarations::{Description, Protocol};
use crate::bindings::storm::plugin::host;
use crate::cells::{Readers, Writers};
use crate::declaration::short_name;
use crate::node::{self, Ports, Tick};
use crate::role::Views;
use crate::{Behavior, Context, Declaration, Id, Interface};

/// Makes the crate a plugin that brings these capacities, relations and tree nodes, and defines these interfaces.
///
/// An interface is defined by exactly one plugin. Using or implementing one needs no mention here.
#[macro_export]
macro_rules! plugin {
    ($(interfaces: [$($interface:ty),* $(,)?],)? $(kinds: [$($kind:ty),* $(,)?] $(,)?)? $(nodes: [$($node:ty),* $(,)?] $(,)?)?) => {
        const _: () = {
            use $crate::__private::{Batch, Description, Entry, Guest, Outcome};

            const ENTRIES: &[Entry] = &[$($(Entry::of::<$kind>(),)*)? $($(Entry::of_node::<$node>(),)*)?];

            struct Exports;

            impl Guest for Exports {
                fn describe() -> Description {
                    let about = [env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION")];
                    $crate::__private::describe(about, &[$($($crate::__private::protocol::<$interface>),*)?], ENTRIES)
                }

                fn step(kind: u32, batch: Batch) -> Outcome {
                    (ENTRIES[kind as usize].step)(batch)
                }

                fn check(kind: u32, batch: Batch) -> Vec<u32> {
                    (ENTRIES[kind as usize].check)(batch)
                }
            }

            $crate::bindings::export!(Exports);
        };
    };
}

/// What `derive(Capacity)` and `derive(Relation)` write.
pub trait Kind: Sized {
    const SENDS: &'static [fn() -> TypeId];
    fn describe() -> Declaration;
    fn open(columns: &mut Writers);
    fn read(columns: &mut Readers, views: &mut Views) -> Self;
    fn write(&self, columns: &mut Writers);
    fn dispatch(&mut self, signature: u32, arguments: &mut Readers, cx: &mut Context);
}

/// A capacity that only holds an interface's fields, under that interface's name.
pub struct Plain<Held>(Held);

impl<Held: Interface> Behavior for Plain<Held> {}

impl<Held: Interface> Kind for Plain<Held> {
    const SENDS: &'static [fn() -> TypeId] = &[];

    fn describe() -> Declaration {
        let mut kind: Declaration = Declaration::new(short_name(Held::ID), Held::DOC, None);
        kind.add_interface::<Held>();
        kind
    }

    fn open(columns: &mut Writers) {
        Held::open(columns);
    }

    fn read(columns: &mut Readers, _views: &mut Views) -> Self {
        Self(Held::read(columns))
    }

    fn write(&self, columns: &mut Writers) {
        self.0.write(columns);
    }

    fn dispatch(&mut self, _signature: u32, _arguments: &mut Readers, _cx: &mut Context) {}
}

pub struct Entry {
    declare: fn() -> Declaration,
    pub step: fn(Batch) -> Outcome,
    pub check: fn(Batch) -> Vec<u32>,
}

impl Entry {
    pub const fn of<Own: Kind + Behavior>() -> Self {
        Self { declare: declare::<Own>, step: step::<Own>, check: check::<Own> }
    }

    pub const fn of_node<Own: Ports + Tick>() -> Self {
        Self { declare: node::declare::<Own>, step: node::step::<Own>, check: |_| Vec::new() }
    }
}

pub fn describe(
    [name, version, doc]: [&str; 3],
    interfaces: &[fn() -> Protocol],
    entries: &[Entry],
) -> Description {
    report_panics();
    let (kinds, implied): (Vec<_>, Vec<Option<Protocol>>) =
        entries.iter().map(|entry| (entry.declare)().finish()).unzip();
    Description {
        name: name.to_owned(),
        version: version.to_owned(),
        doc: doc.to_owned(),
        protocols: interfaces
            .iter()
            .map(|interface| interface())
            .chain(implied.into_iter().flatten())
            .collect(),
        kinds,
        extras: Vec::new(),
    }
}

/// A trap carries no message, so the message goes ahead through the log.
pub(crate) fn report_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        std::panic::set_hook(Box::new(|panic| host::log(host::Level::Error, &format!("it {panic}"))))
    });
}

fn declare<Own: Kind + Behavior>() -> Declaration {
    let mut kind: Declaration = Own::describe();
    Own::declare(&mut kind);
    kind
}

fn step<Own: Kind + Behavior>(batch: Batch) -> Outcome {
    report_panics();
    // Each letter's row, its place among that row's letters, its group and its sender.
    let mut letters: Vec<(u32, u32, usize, u64)> = Vec::new();
    let mut groups: Vec<(u32, Readers)> = Vec::new();
    for messages in batch.inbox {
        let group: usize = groups.len();
        letters.extend(
            (0..messages.rows.len())
                .map(|at| (messages.rows[at], messages.order[at], group, messages.peers[at])),
        );
        groups.push((messages.signature, Readers::new(messages.arguments)));
    }
    letters.sort_unstable();
    let mut letters = letters.into_iter().peekable();

    let (mut fields, mut views): (Readers, Views) = (Readers::new(batch.fields), Views::new(batch.views));
    let (mut written, mut timers): (Writers, Vec<u32>) =
        (Writers::with_room(batch.objects.len()), Vec::with_capacity(batch.objects.len()));
    let mut cx: Context = Context::new(batch.tick, Own::SENDS);
    Own::open(&mut written);
    for (row, (object, reasons)) in (0..).zip(batch.objects.into_iter().zip(batch.reasons)) {
        let mut own: Own = Own::read(&mut fields, &mut views);
        cx.begin_row(row, Id(object), reasons);
        if cx.is_new() {
            own.start(&mut cx);
        }
        if reasons != 0 {
            own.step(&mut cx);
        }
        while let Some((.., group, sender)) = letters.next_if(|letter| letter.0 == row) {
            let (signature, arguments) = &mut groups[group];
            cx.sender = Id(sender);
            own.dispatch(*signature, arguments, &mut cx);
        }
        own.write(&mut written);
        timers.push(cx.timer);
    }
    Outcome { fields: written.changed_from(&fields), timers, outbox: cx.into_outbox() }
}

fn check<Own: Kind + Behavior>(batch: Batch) -> Vec<u32> {
    report_panics();
    let (mut fields, mut views): (Readers, Views) = (Readers::new(batch.fields), Views::new(batch.views));
    let (cx, mut declaration): (Context, Option<Declaration>) = (Context::new(batch.tick, Own::SENDS), None);
    let judge = |_| match Own::read(&mut fields, &mut views).check(&cx) {
        Ok(()) => 0,
        Err(code) => declaration.get_or_insert_with(declare::<Own>).wording_position(code) + 1,
    };
    batch.objects.iter().map(judge).collect()
}
