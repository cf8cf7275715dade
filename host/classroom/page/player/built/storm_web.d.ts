/* tslint:disable */
/* eslint-disable */

/**
 * Chroma subsampling format
 */
export enum ChromaSampling {
    /**
     * Both vertically and horizontally subsampled.
     */
    Cs420 = 0,
    /**
     * Horizontally subsampled.
     */
    Cs422 = 1,
    /**
     * Not subsampled.
     */
    Cs444 = 2,
    /**
     * Monochrome.
     */
    Cs400 = 3,
}

export class Client {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Supplies a file that the next stage names by its hash.
     */
    addFile(hash: string, contents: Uint8Array | number[]): void;
    /**
     * Takes the updates that have come, and moves the scene on. Returns whether there is a scene yet.
     */
    advance(seconds: number): boolean;
    /**
     * The low corner of the box around a thing as it is drawn, and then the high corner.
     */
    boundsOf(thing: number): Float32Array | undefined;
    /**
     * What a ray meets, as JSON: a `position`, the thing that it is `on`, and that thing's `label`.
     */
    castRay(ray: Float32Array | number[]): string;
    /**
     * Chooses by a position in the panels' `cutaways`. Returns whether the choice is a section.
     */
    chooseCutaway(position: number): boolean;
    click(x: number, y: number, is_primary: boolean, is_finger: boolean): void;
    closeMenu(): void;
    disconnect(): void;
    /**
     * Adds the joints of a tracked hand to the drawing. Each is a position and a radius.
     */
    drawJoints(joints: Float32Array | number[]): void;
    /**
     * Adds a ray to the drawing, with a handle at its start and a dot at its end.
     */
    drawRay(ray: Float32Array | number[], length: number): void;
    goToWork(): void;
    /**
     * The latest entries of the log, newest first.
     */
    history(): string;
    idOf(name: string): number | undefined;
    /**
     * Lays the scene out for a head, and its eyes then share the drawing.
     */
    layOutForHead(head: Float32Array | number[]): void;
    /**
     * Moves the camera, for a screen of this size in points, whose cards leave it open from `top` to `bottom`.
     * Returns how the picture has changed.
     */
    layOut(width: number, height: number, top: number, bottom: number, seconds: number): Motion;
    /**
     * The name of the thing at a place on the screen.
     */
    nameAt(x: number, y: number): string | undefined;
    constructor(is_spectator: boolean);
    openMenu(thing: number): void;
    /**
     * The things to name and the things to ring, each with its place.
     */
    overlay(): string | undefined;
    /**
     * It stays the same from tick to tick, unless something has happened.
     */
    panels(): string | undefined;
    /**
     * The file of one of the steps' pictures.
     */
    picture(position: number): Uint8Array | undefined;
    pixelOf(x: number, y: number, z: number): Float32Array | undefined;
    /**
     * The left, top, right and bottom of the open menu, which would like this size, within an area that is
     * given likewise.
     */
    placeMenu(width: number, height: number, area: Float32Array | number[]): Float32Array | undefined;
    /**
     * Highlights what a ray meets. With `clicks`, it also does what a click there does.
     */
    pointAlong(ray: Float32Array | number[], clicks: boolean): void;
    pointAtHeight(x: number, y: number, height: number): Float32Array | undefined;
    /**
     * Points at a thing by its id, or at nothing.
     */
    pointAtThing(thing?: number | null): void;
    /**
     * Points at a place on the screen. Returns the label of the thing there.
     */
    pointAt(x: number, y: number): string | undefined;
    /**
     * Marks the other things that a menu's item names.
     */
    preview(things: Uint32Array | number[]): void;
    /**
     * Takes one message from the server.
     */
    receive(text: string): void;
    seek(seconds: number): void;
    /**
     * Sends a command, which is given as JSON.
     */
    send(command: string): void;
    setSectionDepth(depth: number): void;
    /**
     * Goes to the next of the scenario's cameras. From a lesson's close-up, it goes to the opening view.
     */
    showNextView(): void;
    showOpeningView(): void;
    /**
     * Where the wearer starts: the X and Z of the trainee's actor, and then of what the scene's camera is on.
     */
    standingPlace(): Float32Array | undefined;
    /**
     * Turns or pans the view by a drag in points, and multiplies its distance by `zoom`.
     */
    steer(x: number, y: number, is_turning: boolean, zoom: number): void;
    /**
     * Ends whatever the trainee's actor is doing.
     */
    stop(): void;
    /**
     * `mode` is `work`, `orbit`, `follow` or `first-person`.
     */
    switchCamera(mode: string): void;
    /**
     * Takes the messages that are due to be sent to the server.
     */
    takeOutgoing(): string[];
    /**
     * The list of things, each with its parts.
     */
    things(): string;
    /**
     * The first, the shown and the last time, in seconds.
     */
    times(): Float64Array;
    zoomTo(thing: number): void;
}

/**
 * Only one may exist at a time, since kiss3d keeps its device in a global.
 */
export class Graphics {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Starts a frame of a headset's eyes, at this size in pixels.
     */
    begin(width: number, height: number): void;
    /**
     * Draws one eye in a viewport: a left, a top, a width and a height. `panel` is the pose of the panel's
     * centre, and then its width and height. It is drawn over the scene, so that nothing hides it.
     */
    drawEye(client: Client, eye: Float32Array | number[], projection: Float32Array | number[], viewport: Uint32Array | number[], panel: Float32Array | number[]): void;
    /**
     * Draws what the client has laid out, at this size in pixels.
     */
    draw(client: Client, width: number, height: number): void;
    static open(canvas: HTMLCanvasElement, is_cheap: boolean): Promise<Graphics>;
    present(): void;
    /**
     * Sets the picture of a headset's panel, from rows of RGBA.
     */
    setPanel(pixels: Uint8Array | number[], width: number, height: number): void;
}

export enum Motion {
    Still = 0,
    /**
     * Only something such as a fan, a needle or a spray moves.
     */
    Detail = 1,
    /**
     * A highlight has changed, which the user is waiting to see.
     */
    Highlight = 2,
    /**
     * The camera, a figure or a thing moves.
     */
    Broad = 3,
}

export function dialStep(low: number, high: number): number;

export function dialStop(value: number, low: number, high: number): string;

/**
 * Finds a place for each label, on a screen of this size. `kept_clear` has the left, top, right and bottom of
 * each box to avoid, and `labels` has each label's width, height, anchor and clearance. The result has each
 * label's left and top and the start of its leader line, or NaNs where there is no room.
 */
export function placeLabels(width: number, height: number, kept_clear: Float32Array | number[], labels: Float32Array | number[]): Float32Array;

export function report_panics(): void;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_client_free: (a: number, b: number) => void;
    readonly __wbg_graphics_free: (a: number, b: number) => void;
    readonly client_addFile: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly client_advance: (a: number, b: number) => number;
    readonly client_boundsOf: (a: number, b: number) => [number, number];
    readonly client_castRay: (a: number, b: number, c: number) => [number, number, number, number];
    readonly client_chooseCutaway: (a: number, b: number) => number;
    readonly client_click: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly client_closeMenu: (a: number) => void;
    readonly client_disconnect: (a: number) => void;
    readonly client_drawJoints: (a: number, b: number, c: number) => void;
    readonly client_drawRay: (a: number, b: number, c: number, d: number) => [number, number];
    readonly client_goToWork: (a: number) => void;
    readonly client_history: (a: number) => [number, number];
    readonly client_idOf: (a: number, b: number, c: number) => number;
    readonly client_layOut: (a: number, b: number, c: number, d: number, e: number, f: number) => number;
    readonly client_layOutForHead: (a: number, b: number, c: number) => [number, number];
    readonly client_nameAt: (a: number, b: number, c: number) => [number, number];
    readonly client_new: (a: number) => number;
    readonly client_openMenu: (a: number, b: number) => void;
    readonly client_overlay: (a: number) => [number, number];
    readonly client_panels: (a: number) => [number, number];
    readonly client_picture: (a: number, b: number) => [number, number];
    readonly client_pixelOf: (a: number, b: number, c: number, d: number) => [number, number];
    readonly client_placeMenu: (a: number, b: number, c: number, d: number, e: number) => [number, number];
    readonly client_pointAlong: (a: number, b: number, c: number, d: number) => [number, number];
    readonly client_pointAt: (a: number, b: number, c: number) => [number, number];
    readonly client_pointAtHeight: (a: number, b: number, c: number, d: number) => [number, number];
    readonly client_pointAtThing: (a: number, b: number) => void;
    readonly client_preview: (a: number, b: number, c: number) => void;
    readonly client_receive: (a: number, b: number, c: number) => [number, number];
    readonly client_seek: (a: number, b: number) => void;
    readonly client_send: (a: number, b: number, c: number) => [number, number];
    readonly client_setSectionDepth: (a: number, b: number) => void;
    readonly client_showNextView: (a: number) => void;
    readonly client_showOpeningView: (a: number) => void;
    readonly client_standingPlace: (a: number) => [number, number];
    readonly client_steer: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly client_stop: (a: number) => void;
    readonly client_switchCamera: (a: number, b: number, c: number) => void;
    readonly client_takeOutgoing: (a: number) => [number, number];
    readonly client_things: (a: number) => [number, number];
    readonly client_times: (a: number) => [number, number];
    readonly client_zoomTo: (a: number, b: number) => void;
    readonly dialStep: (a: number, b: number) => number;
    readonly dialStop: (a: number, b: number, c: number) => [number, number];
    readonly graphics_begin: (a: number, b: number, c: number) => [number, number];
    readonly graphics_draw: (a: number, b: number, c: number, d: number) => [number, number];
    readonly graphics_drawEye: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: number, j: number) => [number, number];
    readonly graphics_open: (a: any, b: number) => any;
    readonly graphics_present: (a: number) => void;
    readonly graphics_setPanel: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly placeLabels: (a: number, b: number, c: number, d: number, e: number, f: number) => [number, number];
    readonly report_panics: () => void;
    readonly wasm_bindgen__convert__closures_____invoke__h23e911f8e8631ee6: (a: number, b: number, c: any) => [number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h23e911f8e8631ee6_54: (a: number, b: number, c: any) => [number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h23e911f8e8631ee6_56: (a: number, b: number, c: any) => [number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h23e911f8e8631ee6_57: (a: number, b: number, c: any) => [number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h8072f86dd0b73ff0: (a: number, b: number, c: any, d: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h06c10a94bdf6b2c0: (a: number, b: number, c: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h5e6da5f3fd204e2b: (a: number, b: number) => void;
    readonly wasm_bindgen__convert__closures_____invoke__ha8c7a6ab95ac35f7: (a: number, b: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_destroy_closure: (a: number, b: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path?: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
