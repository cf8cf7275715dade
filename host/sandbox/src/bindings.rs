//! The bindings that wasmtime generates from the plugin contract.
wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    imports: { default: trappable },
});
