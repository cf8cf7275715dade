//! Runs OpenCascade, under limits on memory and time.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use glam::DVec3;
use occt_wasm::{DocumentHandle, OcctError, OcctKernel, OcctResult, ShapeHandle};
use storm_model::is_made_up;
use storm_sandbox::{Cache, address_space};
use storm_world::Problem;
use wasmtime::{Engine, Module, StoreLimitsBuilder};

use crate::{Document, MEMORY_BYTES, glb};

/// Names the embedded module in the cache. The workspace pins its version.
const EMBEDDED: &[u8] = b"occt-wasm 7.0.0";
const STACK_BYTES: usize = 8 << 20;
const SECONDS_AT_LEAST: u64 = 120;
const SECONDS_PER_MIB: u64 = 10;
/// How far a mesh may be from its surface: this share of the assembly's diagonal, but no less than the floor.
const DEFLECTION: f64 = 2e-4;
const DEFLECTION_FLOOR_MM: f64 = 0.05;
const DEFLECTION_RADIANS: f64 = 0.5;

#[derive(Clone)]
pub struct Kernel {
    module: Module,
}

pub struct Converted {
    /// In metres, on the file's own axes.
    pub glb: Vec<u8>,
    /// The placed solids, with each loose shell counted as one.
    pub solids: usize,
}

impl Kernel {
    /// `replacement` is a user's own build of the module. `on_compile` is called if the cache does not have it.
    pub fn load(
        cache: Option<&Path>,
        replacement: Option<&[u8]>,
        on_compile: impl FnOnce(),
    ) -> wasmtime::Result<Self> {
        let mut config = OcctKernel::engine_config();
        config.concurrency_support(false).generate_address_map(false).max_wasm_stack(STACK_BYTES / 2);
        config.async_stack_size(STACK_BYTES);
        address_space::configure(&mut config);
        let engine = Engine::new(&config)?;
        let cache = cache.and_then(|folder| Cache::open(folder, &engine));
        let source = blake3::hash(replacement.unwrap_or(EMBEDDED));
        if let Some(module) = cache.as_ref().and_then(|cache| cache.get(&engine, &source)) {
            return Ok(Self { module });
        }
        on_compile();
        let module = match replacement {
            Some(bytes) => Module::from_binary(&engine, bytes)?,
            None => OcctKernel::compile(&engine)?,
        };
        cache.iter().for_each(|cache| cache.put(&source, &module));
        Ok(Self { module })
    }

    /// A new instance, with its own memory.
    pub fn start(&self) -> OcctResult<OcctKernel> {
        OcctKernel::from_module_with_limiter(
            &self.module,
            StoreLimitsBuilder::new().memory_size(MEMORY_BYTES).build(),
        )
    }

    /// The kernel cannot be interrupted, so after the time limit its thread runs on until the program ends.
    pub fn convert(&self, document: Document) -> Result<Converted, Problem> {
        let seconds = SECONDS_AT_LEAST + SECONDS_PER_MIB * (document.text.len() as u64 >> 20);
        let (kernel, (sender, receiver)) = (self.clone(), mpsc::channel());
        let work = move || _ = sender.send(kernel.start().and_then(|kernel| mesh(kernel, document)));
        let failed =
            |cause: &dyn std::fmt::Display| Problem::new(format!("OpenCascade cannot read it: {cause}"));
        thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(|error| failed(&error))?;
        let smaller = "export only the unit that is worked on";
        match receiver.recv_timeout(Duration::from_secs(seconds)) {
            Ok(Ok(Some(meshed))) => Ok(Converted {
                glb: glb::compact(meshed.glb, &meshed.faces, &meshed.names)?,
                solids: meshed.faces.len(),
            }),
            Ok(Ok(None)) => {
                Err(Problem::new("it has no solids or surfaces")
                    .or_help("export the 3D model, with its parts"))
            }
            Ok(Err(OcctError::MemoryLimit { .. })) => {
                Err(Problem::new(format!("reading it takes more than {} GiB of memory", MEMORY_BYTES >> 30))
                    .or_help(smaller))
            }
            Ok(Err(OcctError::Runtime(error))) => Err(failed(&error.root_cause())),
            Ok(Err(error)) => Err(failed(&error).or_help("it may be damaged: export it again")),
            Err(RecvTimeoutError::Timeout) => {
                Err(Problem::new(format!("reading it takes more than {seconds} s")).or_help(smaller))
            }
            Err(error) => Err(failed(&error)),
        }
    }
}

struct Meshed {
    glb: Vec<u8>,
    /// The number of faces of each placed solid.
    faces: Vec<usize>,
    /// The name of each occurrence. Its node is named with `glb::MARK` and its place in this list.
    names: Vec<String>,
}

fn mesh(mut kernel: OcctKernel, document: Document) -> OcctResult<Option<Meshed>> {
    let imported = kernel.xcaf_import_step(&document.text)?;
    drop(document);
    let (mut solids, mut names) = (Vec::new(), Vec::new());
    for root in kernel.xcaf_get_root_labels(imported)? {
        let shape = kernel.xcaf_get_label_info(imported, root)?.shape_id;
        if shape != 0 {
            let shape = handle(&mut kernel, shape)?;
            collect_solids(&mut kernel, shape, &mut solids)?;
        }
        name_occurrences(&mut kernel, imported, root, &mut names)?;
    }
    let (mut low, mut high, mut faces) = (DVec3::MAX, DVec3::MIN, Vec::new());
    for solid in solids {
        faces.push(kernel.sub_shape_count(solid, "face")? as usize);
        let bounds = kernel.get_bounding_box_loose(solid, false)?;
        low = low.min(DVec3::new(bounds.min.x, bounds.min.y, bounds.min.z));
        high = high.max(DVec3::new(bounds.max.x, bounds.max.y, bounds.max.z));
    }
    if faces.is_empty() {
        return Ok(None);
    }
    let deflection = (DEFLECTION * low.distance(high)).max(DEFLECTION_FLOOR_MM);
    Ok(Some(Meshed { glb: kernel.xcaf_export_glb(imported, deflection, DEFLECTION_RADIANS)?, faces, names }))
}

/// A label gives its shape as a number, and this is the crate's only way from a number to a handle.
fn handle(kernel: &mut OcctKernel, id: u32) -> OcctResult<ShapeHandle> {
    let any_shape = kernel.make_vertex(0.0, 0.0, 0.0)?;
    let mut history = kernel.translate_with_history(any_shape, 0.0, 0.0, 0.0, &[], 1)?;
    history.result_id = id;
    Ok(history.result())
}

/// Some exporters write stray bytes as an occurrence's name.
fn is_telling(name: &str) -> bool {
    let has_word = name.split(|next: char| !next.is_alphabetic()).any(|word| word.chars().count() >= 3);
    has_word && !name.contains(char::is_control) && !is_made_up(name)
}

/// The export names nodes for their occurrences, such as `NAUO1`, and drops the names of assemblies' products.
fn name_occurrences(
    kernel: &mut OcctKernel,
    document: DocumentHandle,
    assembly: i32,
    names: &mut Vec<String>,
) -> OcctResult<()> {
    for label in kernel.xcaf_get_child_labels(document, assembly)? {
        let occurrence = kernel.xcaf_get_label_info(document, label)?;
        if occurrence.is_component && !occurrence.name.starts_with(glb::MARK) {
            let product = kernel.xcaf_get_referred_label(document, label)?;
            let name = kernel.xcaf_get_label_info(document, product)?.name;
            kernel.xcaf_set_name(document, label, &format!("{}{}", glb::MARK, names.len()))?;
            names.push(if is_made_up(&name) && is_telling(&occurrence.name) {
                occurrence.name
            } else {
                name
            });
            name_occurrences(kernel, document, product, names)?;
        }
    }
    Ok(())
}

fn collect_solids(
    kernel: &mut OcctKernel,
    shape: ShapeHandle,
    solids: &mut Vec<ShapeHandle>,
) -> OcctResult<()> {
    match kernel.get_shape_type(shape)?.as_str() {
        "compound" | "compsolid" => kernel
            .iter_shapes(shape)?
            .into_iter()
            .try_for_each(|inner| collect_solids(kernel, inner, solids))?,
        "solid" | "shell" | "face" => solids.push(shape),
        _ => {}
    }
    Ok(())
}
