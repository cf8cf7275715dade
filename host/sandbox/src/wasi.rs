//! A WASI 0.2 that grants nothing and is deterministic, so that ordinary standard libraries link.
//!
//! Clocks give simulated time, random bytes are the same in every call, and output goes to the log.
//! Anything else stops the plugin, saying what it tried.

use storm_world::TICKS_PER_SECOND;
use wasmtime::component::types::{Component, ComponentItem};
use wasmtime::component::{Linker, Resource, ResourceType, Val};
use wasmtime::{Engine, Result, StoreContextMut, bail};

use crate::imports::HostState;

pub(crate) const PACKAGE: &str = "wasi:";
const BYTES_AT_A_TIME: u64 = 1 << 16;
const NANOSECONDS: u64 = 1_000_000_000;

/// Stands for every WASI resource. Only an output stream's number means anything: it is the file descriptor.
struct Inert;

/// Defines every WASI item that a component imports, for any 0.2 version.
pub(crate) fn link(linker: &mut Linker<HostState>, shape: &Component, engine: &Engine) -> Result<()> {
    for (name, import) in shape.imports(engine).filter(|(name, _)| name.starts_with(PACKAGE)) {
        let ComponentItem::ComponentInstance(items) = import.ty else { continue };
        let mut instance = linker.instance(name)?;
        let interface = name[PACKAGE.len()..].split('@').next().unwrap_or_default();
        for (function, item) in items.exports(engine) {
            match item.ty {
                ComponentItem::Resource(_) => {
                    instance.resource(function, ResourceType::host::<Inert>(), |_, _| Ok(()))?
                }
                ComponentItem::ComponentFunc(_) => {
                    let interface = interface.to_owned();
                    let called = function.to_owned();
                    instance.func_new(function, move |mut store, _, arguments, results| {
                        store.data_mut().count_system_call()?;
                        let numbers = release_resources(&mut store, arguments)?;
                        let answer = answer(store, &interface, &called, arguments, &numbers)?;
                        results.iter_mut().zip(answer).for_each(|(result, answer)| *result = answer);
                        Ok(())
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// Releases the resources among the arguments, as a call must for each borrow, and returns their numbers.
fn release_resources(store: &mut StoreContextMut<'_, HostState>, arguments: &[Val]) -> Result<Vec<u32>> {
    let mut numbers: Vec<u32> = Vec::new();
    for argument in arguments {
        match argument {
            Val::Resource(resource) => numbers.push(resource.try_into_resource::<Inert>(&mut *store)?.rep()),
            Val::List(items) => numbers.extend(release_resources(store, items)?),
            _ => {}
        }
    }
    Ok(numbers)
}

fn answer(
    mut store: StoreContextMut<'_, HostState>,
    interface: &str,
    function: &str,
    arguments: &[Val],
    resources: &[u32],
) -> Result<Option<Val>> {
    let ok = |value: Option<Val>| Val::Result(Ok(value.map(Box::new)));
    let datetime = |nanoseconds: u64| {
        Val::Record(vec![
            ("seconds".to_owned(), Val::U64(nanoseconds / NANOSECONDS)),
            ("nanoseconds".to_owned(), Val::U32((nanoseconds % NANOSECONDS) as u32)),
        ])
    };
    let since_start =
        |ticks: u64| (u128::from(ticks) * u128::from(NANOSECONDS) / u128::from(TICKS_PER_SECOND)) as u64;
    let mut handle =
        |number: u32| Resource::<Inert>::new_own(number).try_into_resource_any(&mut store).map(Val::Resource);
    Ok(Some(match (interface, function.rsplit('.').next().unwrap_or(function), arguments) {
        ("cli/environment", "initial-cwd", _) => Val::Option(None),
        ("cli/environment", ..) => Val::List(Vec::new()),
        ("cli/exit", ..) => bail!("it tried to exit, and a plugin is not a program"),
        ("cli/stdin", ..) | ("io/streams", "subscribe", _) => handle(0)?,
        ("cli/stdout", ..) => handle(1)?,
        ("cli/stderr", ..) => handle(2)?,
        ("cli/terminal-stdin" | "cli/terminal-stdout" | "cli/terminal-stderr", ..) => Val::Option(None),
        ("io/streams", "check-write", _) => ok(Some(Val::U64(BYTES_AT_A_TIME))),
        ("io/streams", "flush" | "blocking-flush", _) => ok(None),
        ("io/streams", "write" | "blocking-write-and-flush", [_, Val::List(bytes)]) => {
            let bytes =
                bytes.iter().filter_map(|byte| if let Val::U8(byte) = byte { Some(*byte) } else { None });
            store.data_mut().print(resources == [2], bytes)?;
            ok(None)
        }
        ("io/streams", "read" | "blocking-read" | "skip" | "blocking-skip", _) => {
            Val::Result(Err(Some(Box::new(Val::Variant("closed".to_owned(), None)))))
        }
        ("io/poll", "block", _) => return Ok(None),
        ("io/poll", "ready", _) => Val::Bool(true),
        ("io/poll", "poll", [Val::List(all)]) => Val::List((0..all.len() as u32).map(Val::U32).collect()),
        ("clocks/monotonic-clock", "now", _) => Val::U64(since_start(store.data().tick)),
        ("clocks/monotonic-clock", "resolution", _) => Val::U64(since_start(1)),
        ("clocks/monotonic-clock", ..) => bail!("it tried to sleep: set its timer instead"),
        ("clocks/wall-clock", "now", _) => datetime(since_start(store.data().tick)),
        ("clocks/wall-clock", "resolution", _) => datetime(since_start(1)),
        ("random/insecure-seed", ..) => Val::Tuple(vec![Val::U64(1), Val::U64(2)]),
        ("random/random" | "random/insecure", _, []) => {
            Val::U64(u64::from_le_bytes(store.data_mut().random_bytes()))
        }
        ("random/random" | "random/insecure", _, [Val::U64(count @ ..=BYTES_AT_A_TIME)]) => {
            let bytes = std::iter::repeat_with(|| store.data_mut().random_bytes()).flatten();
            Val::List(bytes.take(*count as usize).map(Val::U8).collect())
        }
        // With no preopened folder, opening a file would fail inside the plugin, and the host could not say
        // why.
        ("filesystem/preopens", ..) => {
            Val::List(vec![Val::Tuple(vec![handle(0)?, Val::String("/".to_owned())])])
        }
        ("filesystem/types", "get-type", _) => ok(Some(Val::Enum("directory".to_owned()))),
        ("filesystem/types", "filesystem-error-code", _) => Val::Option(None),
        ("filesystem/types", ..) => bail!("it tried to use a file, and plugins get no files"),
        _ if interface.starts_with("sockets/") || interface.starts_with("http/") => {
            bail!("it tried to use a socket, and plugins get no network")
        }
        _ => bail!("it called `{function}` of `{PACKAGE}{interface}`, which plugins do not get"),
    }))
}
