//! Everything that a plugin can reach: a few queries about the world, a log, and capped memory.

use storm_world::plugin::Surroundings;
use wasmtime::{ResourceLimiter, Result, bail};

use crate::bindings::storm::plugin::host::{Hit, Host, Level, Point};
use crate::bindings::storm::plugin::{columns, declarations};
use crate::limits::{
    CORE_INSTANCES, LOG_LINE_CHARACTERS, LOG_LINES_PER_CALL, MEMORY_BYTES, SYSTEM_CALLS_PER_CALL,
    TABLE_ELEMENTS,
};

#[derive(Default)]
pub(crate) struct HostState {
    plugin: String,
    surroundings: Option<Surroundings>,
    queries_left: usize,
    lines_logged: usize,
    last_error: Option<String>,
    pub(crate) tick: u64,
    system_calls: usize,
    /// The unfinished lines of the plugin's standard output and standard error.
    printed: [Vec<u8>; 2],
    draws: u64,
    pub(crate) memory_bytes: usize,
    table_elements: usize,
}

impl HostState {
    pub(crate) fn new(plugin: &str) -> Self {
        Self { plugin: plugin.to_owned(), ..Self::default() }
    }

    pub(crate) fn begin_call(&mut self, surroundings: Surroundings, tick: u64, queries: usize) {
        self.surroundings = Some(surroundings);
        self.tick = tick;
        self.queries_left = queries;
        self.system_calls = 0;
        self.lines_logged = 0;
        self.draws = 0;
    }

    /// Ends a call, and returns the last error that it logged, which may explain a trap. It releases the
    /// world, which would otherwise be copied when it next changes.
    pub(crate) fn end_call(&mut self, has_trapped: bool) -> Option<String> {
        self.surroundings = None;
        [false, true].into_iter().for_each(|is_error| _ = self.end_line(is_error));
        let plugin = &self.plugin;
        let text = self.last_error.take()?;
        // The engine retries a failed batch in halves, and itself reports each plugin failure once.
        if has_trapped {
            tracing::debug!(plugin, "{text}")
        } else {
            tracing::error!(plugin, "{text}")
        }
        Some(text)
    }

    pub(crate) fn count_system_call(&mut self) -> Result<()> {
        self.system_calls += 1;
        if self.system_calls > SYSTEM_CALLS_PER_CALL {
            bail!("it flooded the host with output or other system calls");
        }
        Ok(())
    }

    /// The next pseudo-random bytes. Every call gets the same sequence, so that a fresh instance and a used
    /// one agree.
    pub(crate) fn random_bytes(&mut self) -> [u8; 8] {
        self.draws += 1;
        *blake3::hash(&self.draws.to_le_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 8])
    }

    /// Takes bytes for standard output or standard error, which are logged a line at a time.
    pub(crate) fn print(&mut self, is_error: bool, bytes: impl Iterator<Item = u8>) -> Result<()> {
        for byte in bytes {
            let line = &mut self.printed[usize::from(is_error)];
            line.push(byte);
            if byte == b'\n' || line.len() >= LOG_LINE_CHARACTERS {
                self.end_line(is_error)?;
            }
        }
        Ok(())
    }

    fn end_line(&mut self, is_error: bool) -> Result<()> {
        let line = std::mem::take(&mut self.printed[usize::from(is_error)]);
        let level = if is_error { Level::Warning } else { Level::Info };
        if line.is_empty() {
            Ok(())
        } else {
            self.log(level, String::from_utf8_lossy(&line).trim_end().to_owned())
        }
    }

    fn query(&mut self) -> Result<&Surroundings> {
        let Some(surroundings) = &self.surroundings else { bail!("it asked about the world outside a step") };
        let Some(left) = self.queries_left.checked_sub(1) else {
            bail!("it asked more questions than a call may")
        };
        self.queries_left = left;
        Ok(surroundings)
    }
}

impl columns::Host for HostState {}

impl declarations::Host for HostState {}

impl Host for HostState {
    fn log(&mut self, level: Level, text: String) -> Result<()> {
        // Control characters could redraw the user's terminal.
        let printable = |character: char| if character.is_control() { ' ' } else { character };
        let text: String = text.chars().take(LOG_LINE_CHARACTERS).map(printable).collect();
        let plugin = &self.plugin;
        self.lines_logged += 1;
        match level {
            _ if self.lines_logged > LOG_LINES_PER_CALL * 1000 => bail!("it flooded the log"),
            _ if self.lines_logged > LOG_LINES_PER_CALL => {}
            Level::Debug => tracing::debug!(plugin, "{text}"),
            Level::Info => tracing::info!(plugin, "{text}"),
            Level::Warning => tracing::warn!(plugin, "{text}"),
            // An error waits for the end of the call, since it may turn out to be a trap's cause.
            Level::Error => self.last_error.iter().for_each(|earlier| tracing::error!(plugin, "{earlier}")),
        }
        if level == Level::Error {
            self.last_error = Some(text);
        }
        Ok(())
    }

    fn chance(&mut self, object: u64) -> Result<u64> {
        Ok(self.query()?.chance(object)?)
    }

    fn nearby(&mut self, centre: Point, radius: f64, interface: String) -> Result<Vec<u64>> {
        Ok(self.query()?.nearby(centre.into(), radius, &interface)?)
    }

    fn cast_ray(&mut self, start: Point, end: Point) -> Result<Option<Hit>> {
        let hit = self.query()?.cast_ray(start.into(), end.into())?;
        Ok(hit.map(|(object, distance)| Hit { object, distance }))
    }

    fn below(&mut self, object: u64, interface: String) -> Result<Hit> {
        let (object, distance) = self.query()?.below(object, &interface)?;
        Ok(Hit { object, distance })
    }

    fn path_length(&mut self, walker: u64, goal: u64, place: Point, within: f64) -> Result<Option<f64>> {
        Ok(self.query()?.path_length(walker, goal, place.into(), within)?)
    }
}

impl ResourceLimiter for HostState {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.memory_bytes = self.memory_bytes.saturating_add(desired - current);
        if self.memory_bytes > MEMORY_BYTES {
            bail!("it ran out of memory: a plugin may have {} MiB", MEMORY_BYTES >> 20);
        }
        Ok(true)
    }

    /// Exits if the system is out of memory. Otherwise the plugin would crash, and be blamed for it.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> Result<()> {
        crate::address_space::exit_if_exhausted(&error);
        Ok(())
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.table_elements = self.table_elements.saturating_add(desired - current);
        if self.table_elements > TABLE_ELEMENTS {
            bail!("its tables have more than {TABLE_ELEMENTS} elements");
        }
        Ok(true)
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES
    }

    fn memories(&self) -> usize {
        CORE_INSTANCES
    }
}
