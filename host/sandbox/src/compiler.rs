//! Turns a file's bytes into a plugin that is ready to instantiate.

use std::path::Path;
use std::sync::Arc;

use storm_world::declarations::Description;
use wasmtime::component::{Component, HasSelf, Linker, types};
use wasmtime::{Cache, CacheConfig, Config, Engine};

use crate::bindings::{self, PluginPre};
use crate::guest;
use crate::imports::HostState;
use crate::limits::{FILE_BYTES, STACK_BYTES};

const PACKAGE: &str = "storm:plugin/";
const VERSION: &str = "0.1.";

#[derive(Debug, thiserror::Error)]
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
    #[error("it imports `{0}`, and plugins get nothing but `{PACKAGE}host`")]
    Import(String),
    #[error("it is not a Storm plugin: {0}")]
    Shape(String),
    #[error("it failed while describing itself: {0}")]
    Describe(String),
}

pub struct Compiler {
    engine: Engine,
    linker: Linker<HostState>,
}

/// Compiled code and what it says of itself. It holds no state, so worlds share it.
pub struct Plugin {
    pub(crate) template: PluginPre<HostState>,
    pub description: Description,
}

impl Compiler {
    /// Compiled code is kept in `cache`, or else in the user's cache folder. A cache that cannot be
    /// used only makes loading slower.
    pub fn new(cache: Option<&Path>) -> Result<Self, LoadError> {
        let mut cache_config: CacheConfig = CacheConfig::new();
        if let Some(folder) = cache {
            cache_config.with_directory(folder);
        }
        let cache: wasmtime::Result<Cache> = Cache::new(cache_config)
            .inspect_err(|error| tracing::debug!("no cache of compiled plugins: {error:#}"));
        let mut config: Config = Config::new();
        config.consume_fuel(true).max_wasm_stack(STACK_BYTES).cache(cache.ok());
        // These two are the only ways in which wasm's results can differ between machines.
        config.cranelift_nan_canonicalization(true).wasm_relaxed_simd(false);
        let unsupported = |error: wasmtime::Error| LoadError::Unsupported(format!("{error:#}"));
        let engine: Engine = Engine::new(&config).map_err(unsupported)?;
        let mut linker: Linker<HostState> = Linker::new(&engine);
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state).map_err(unsupported)?;
        Ok(Self { engine, linker })
    }

    pub fn load(&self, bytes: &[u8]) -> Result<Arc<Plugin>, LoadError> {
        match bytes {
            _ if bytes.len() > FILE_BYTES => return Err(LoadError::TooLarge),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => return Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(LoadError::NotWasm),
        }
        let component: Component = Component::from_binary(&self.engine, bytes)
            .map_err(|error| LoadError::Invalid(error.root_cause().to_string()))?;
        self.check_names(&component)?;
        let template: PluginPre<HostState> = self
            .linker
            .instantiate_pre(&component)
            .and_then(PluginPre::new)
            .map_err(|error| LoadError::Shape(format!("{error:#}")))?;
        let description: Description =
            guest::describe(&template).map_err(|trap| LoadError::Describe(trap.0))?;
        Ok(Arc::new(Plugin { template, description }))
    }

    /// wasmtime's own message for these faults names neither the version nor the rule.
    fn check_names(&self, component: &Component) -> Result<(), LoadError> {
        let shape: types::Component = component.component_type();
        let imports: Vec<&str> = shape.imports(&self.engine).map(|(name, _)| name).collect();
        if let Some(foreign) = imports.iter().find(|name| !name.starts_with(PACKAGE)) {
            return Err(LoadError::Import((*foreign).to_owned()));
        }
        let mut ours = shape
            .exports(&self.engine)
            .map(|(name, _)| name)
            .chain(imports)
            .filter(|name| name.starts_with(PACKAGE));
        match ours.find(|name| !name.split_once('@').is_some_and(|(_, version)| version.starts_with(VERSION)))
        {
            Some(name) => Err(LoadError::Version(name.to_owned())),
            None => Ok(()),
        }
    }
}
