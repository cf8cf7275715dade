//! Turns a file's bytes into a plugin that is ready to instantiate.

use std::error::Error;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use storm_world::plugin::{FILE_BYTES, Plugin, PluginCompiler};
use wasmtime::component::{Component, HasSelf, Linker, types};
use wasmtime::{Config, Engine, WasmFeatures};

use crate::bindings::{self, PluginPre};
use crate::cache::Cache;
use crate::imports::HostState;
use crate::limits::STACK_BYTES;
use crate::{address_space, guest, pruning, stored, wasi};

const PACKAGE: &str = "storm:plugin/";
const VERSION: &str = "0.1.";
/// The proposals that a plugin may use. They are named, since any crate that turns on a feature of wasmtime would
/// otherwise add to them. Relaxed SIMD is left out because its results differ between machines.
const PROPOSALS: WasmFeatures = WasmFeatures::WASM3
    .union(WasmFeatures::COMPONENT_MODEL)
    .difference(WasmFeatures::RELAXED_SIMD)
    .difference(WasmFeatures::GC_TYPES.union(WasmFeatures::EXCEPTIONS).union(WasmFeatures::THREADS));

#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("this machine cannot run wasm: {0}")]
    Unsupported(String),
    #[error("it is larger than {} MiB", FILE_BYTES >> 20)]
    TooLarge,
    #[error("it is not a wasm file")]
    NotWasm,
    #[error("it is a plain wasm module, not a component")]
    CoreModule,
    #[error("it is damaged or cut short: {0}")]
    Invalid(String),
    #[error("it was built for `{0}`, and this Storm runs version {VERSION}x")]
    Version(String),
    #[error("it imports `{0}`, and plugins get nothing but `{PACKAGE}host` and an inert WASI 0.2")]
    Import(String),
    #[error("it is not a Storm plugin: {0}")]
    Shape(String),
    #[error("it failed while describing itself: {0}")]
    Describe(String),
}

#[derive(Clone)]
pub struct Compiler {
    engine: Engine,
    linker: Arc<Linker<HostState>>,
    cache: Option<Arc<Cache>>,
}

/// A plugin's code, which may not have been needed yet.
pub(crate) enum Code {
    Compiled(PluginPre<HostState>),
    Deferred(Compiler, Vec<u8>, OnceLock<Result<PluginPre<HostState>, LoadError>>),
}

/// How much of a component is compiled.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    /// All but `describe`.
    Behavior,
}

impl Code {
    pub(crate) fn template(&self) -> Result<&PluginPre<HostState>, LoadError> {
        let (compiler, bytes, compiled) = match self {
            Self::Compiled(template) => return Ok(template),
            Self::Deferred(compiler, bytes, compiled) => (compiler, bytes, compiled),
        };
        // Compiling shares rayon's threads, so waiting for another thread's result could deadlock.
        let result = compiled.get().unwrap_or_else(|| {
            let result = compiler.instantiable(bytes, Part::Behavior).map(|(template, _)| template);
            compiled.get_or_init(|| result)
        });
        result.as_ref().map_err(Clone::clone)
    }
}

impl PluginCompiler for Compiler {
    fn compile(&self, file_name: &str, bytes: &[u8]) -> Result<Plugin, Box<dyn Error>> {
        Ok(self.load(file_name, bytes)?)
    }

    fn open(&self, file_name: &str, bytes: &[u8]) -> Result<Plugin, Box<dyn Error>> {
        // A description that another release stored may not be readable, and the code then gives its own.
        let Some(description) = stored::find(bytes).and_then(|found| serde_json::from_slice(found.json).ok())
        else {
            return self.compile(file_name, bytes);
        };
        let code = Box::new(Code::Deferred(self.clone(), bytes.to_vec(), OnceLock::new()));
        Ok(Plugin { code, description, hash: blake3::hash(bytes), size: bytes.len(), imports: Vec::new() })
    }

    fn prepare(&self, plugin: &Plugin) -> Result<(), Box<dyn Error>> {
        let code = plugin.code.downcast_ref::<Code>();
        code.map(|code| code.template()).transpose()?;
        Ok(())
    }
}

impl Compiler {
    /// Compiled code is kept in `cache`, if there is one.
    pub fn new(cache: Option<&Path>) -> Result<Self, LoadError> {
        let mut config = Config::new();
        config.consume_fuel(true).max_wasm_stack(STACK_BYTES);
        config.wasm_features(WasmFeatures::all(), false).wasm_features(PROPOSALS, true);
        // The bits of a NaN would otherwise differ between machines.
        config.cranelift_nan_canonicalization(true).concurrency_support(false);
        // An error gives only a trap's cause, so it needs no offsets.
        config.generate_address_map(false);
        address_space::configure(&mut config);
        let unsupported = |error: wasmtime::Error| LoadError::Unsupported(format!("{error:#}"));
        let engine = Engine::new(&config).map_err(unsupported)?;
        let mut linker = Linker::new(&engine);
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state).map_err(unsupported)?;
        let cache = cache.and_then(|folder| Cache::open(folder, &engine)).map(Arc::new);
        Ok(Self { engine, linker: Arc::new(linker), cache })
    }

    /// Compiles and describes a plugin.
    pub fn load(&self, file_name: &str, bytes: &[u8]) -> Result<Plugin, LoadError> {
        let (template, imports) = self.instantiable(bytes, Part::Whole)?;
        let description =
            guest::describe(&template, file_name).map_err(|trap| LoadError::Describe(trap.0))?;
        let code = Box::new(Code::Compiled(template));
        Ok(Plugin { code, description, hash: blake3::hash(bytes), size: bytes.len(), imports })
    }

    /// The component with its description stored in it, so that a scenario which does not use it need not
    /// compile it.
    pub fn with_description(&self, file_name: &str, code: &[u8]) -> Result<Vec<u8>, LoadError> {
        Ok(stored::append(code, &self.load(file_name, code)?.description))
    }

    /// Returns the compiled code and its imports.
    fn instantiable(
        &self,
        bytes: &[u8],
        part: Part,
    ) -> Result<(PluginPre<HostState>, Vec<String>), LoadError> {
        match bytes {
            _ if bytes.len() as u64 > FILE_BYTES => return Err(LoadError::TooLarge),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => return Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(LoadError::NotWasm),
        }
        let code = stored::find(bytes).map_or(bytes, |found| found.code);
        let component = self.component(code, part)?;
        let shape = component.component_type();
        let imports = self.check_names(&shape)?;
        let mut linker = Linker::clone(&self.linker);
        let template = wasi::link(&mut linker, &shape, &self.engine)
            .and_then(|()| linker.instantiate_pre(&component))
            .and_then(PluginPre::new)
            .map_err(|error| LoadError::Shape(format!("{error:#}")))?;
        Ok((template, imports))
    }

    fn component(&self, bytes: &[u8], part: Part) -> Result<Component, LoadError> {
        let whole = blake3::hash(bytes);
        let hash =
            if part == Part::Whole { whole } else { blake3::keyed_hash(whole.as_bytes(), b"behavior") };
        let cached = |hash: &blake3::Hash| self.cache.as_ref()?.get(&self.engine, hash);
        if let Some(cached) = [hash, whole].iter().find_map(cached) {
            return Ok(cached);
        }
        // The compiler gives the error for a file that cannot be read.
        let pruned = (part == Part::Behavior).then(|| pruning::without_describe(bytes).ok()).flatten();
        let component = Component::from_binary(&self.engine, pruned.as_deref().unwrap_or(bytes))
            .inspect_err(address_space::exit_if_exhausted)
            .map_err(|error| LoadError::Invalid(error.root_cause().to_string()))?;
        self.cache.iter().for_each(|cache| cache.put(&hash, &component));
        Ok(component)
    }

    /// Checks the names of imports and exports, and returns the imports. wasmtime's own errors would name
    /// neither the version nor the rule.
    fn check_names(&self, shape: &types::Component) -> Result<Vec<String>, LoadError> {
        let imports: Vec<&str> = shape.imports(&self.engine).map(|(name, _)| name).collect();
        let is_wasi = |name: &str| name.starts_with(wasi::PACKAGE) && name.contains("@0.2.");
        if let Some(foreign) = imports.iter().find(|name| !name.starts_with(PACKAGE) && !is_wasi(name)) {
            return Err(LoadError::Import((*foreign).to_owned()));
        }
        let exports = shape.exports(&self.engine).map(|(name, _)| name);
        let is_current =
            |name: &str| name.split_once('@').is_some_and(|(_, version)| version.starts_with(VERSION));
        match exports
            .chain(imports.iter().copied())
            .find(|name| name.starts_with(PACKAGE) && !is_current(name))
        {
            Some(name) => Err(LoadError::Version(name.to_owned())),
            None => Ok(imports.iter().map(|name| (*name).to_owned()).collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{
        MemorySection, MemoryType, Module, ModuleSection, TagKind, TagSection, TagType, TypeSection, ValType,
    };

    use super::*;

    fn is_accepted(fill: impl FnOnce(&mut Module) -> &mut Module) -> bool {
        let (mut component, compiler) =
            (wasm_encoder::Component::new(), Compiler::new(None).expect("wasm runs here"));
        component.section(&ModuleSection(fill(&mut Module::new())));
        Component::from_binary(&compiler.engine, &component.finish()).is_ok()
    }

    #[test]
    fn threads_exceptions_and_collected_references_are_refused() {
        let memory = |shared: bool| {
            let limits =
                MemoryType { minimum: 1, maximum: Some(1), memory64: false, shared, page_size_log2: None };
            is_accepted(|module| module.section(MemorySection::new().memory(limits)))
        };
        let types = |parameter: ValType| {
            let mut types = TypeSection::new();
            types.ty().function([parameter], []);
            types
        };
        let tag = TagType { kind: TagKind::Exception, func_type_idx: 0 };
        assert!(memory(false) && is_accepted(|module| module.section(&types(ValType::I32))));
        assert!(!memory(true) && !is_accepted(|module| module.section(&types(ValType::EXTERNREF))));
        assert!(!is_accepted(|module| module
            .section(&types(ValType::I32))
            .section(TagSection::new().tag(tag))));
    }
}
