// The JSON that the page gets from the server and from host/web, and the part of WebXR that it uses.

/// <reference lib="esnext.disposable" />

interface Thing { id: number; name: string; label: string }
interface Entry { tick: number; tone: "Heading" | "Action" | "Notice" | "Answer" | "Success" | "Trouble"; text: string }
interface Parameter { name: string; label: string; unit: string; is_text: boolean; range: [number, number] | null; is_required: boolean }
interface MenuItem { title: string; words: string; line: string | null; others: number[]; parameters: Parameter[] }
interface MenuRow { item: MenuItem; description: string }
interface ThingMenu { thing: Thing; first: MenuRow[]; more: MenuRow[]; refused: MenuRow[] }
interface ChecklistItem { depth: number; text: string; mark: "Waiting" | "Open" | "Done" | "Skipped" | "Undone"; is_current: boolean }

interface Lesson {
  mode: string;
  checklist: ChecklistItem[];
  tally: [done: number, total: number] | null;
  instruction: string;
  outcome: "Passed" | "NotPassed" | null;
  picture: number | null;
  choices: [name: string, text: string][] | null;
  hint: string | null;
  is_thinking: boolean;
  offers_help: boolean;
  is_watched: boolean;
  is_assessed: boolean;
  score: string | null;
  rule: string[];
}

interface Panels {
  title: string;
  about: string;
  lesson: Lesson | null;
  notices: string[];
  message: Entry | null;
  logged: number;
  hands: { label: string; words: string; held: Thing | null }[];
  doing: string | null;
  has_acted: boolean;
  menu: ThingMenu | null;
  camera: string | null;
  cutaways: { words: string; is_chosen: boolean }[];
  section_depth: number | null;
  speed: number;
  is_paused: boolean;
  is_locked: boolean;
  is_present_only: boolean;
}

interface Marks {
  callouts: { thing: Thing; text: string; at: [number, number]; clearance: number; is_part: boolean }[];
  signpost: { thing: Thing; at: [number, number]; angle: number } | null;
  tags: { thing: Thing; at: [number, number]; is_bulky: boolean }[];
  rings: { kind: "hinted" | "pointed" | "chosen"; thing: Thing; at: [number, number] }[];
}

interface Welcome { token: string; name: string; attempt: string; language: string }
interface Refusal { code: string; message: string }
interface Hello { name?: string; language?: string; again?: boolean; machine?: string }
interface Attempt { title: string; mode: string; started: string | null; outcome: string | null; score: string | null; debrief: string | null; is_current: boolean }
interface RayHit { position: number[]; on: number | null; label: string | null }

interface Navigator { xr?: XRSystem }
interface XRSystem {
  isSessionSupported(mode: string): Promise<boolean>;
  requestSession(mode: string, features: { requiredFeatures: string[]; optionalFeatures: string[] }): Promise<XRSession>;
}
interface XRSession extends EventTarget {
  inputSources: Iterable<XRInputSource>;
  updateRenderState(state: { baseLayer: XRWebGLLayer }): void;
  requestReferenceSpace(kind: string): Promise<XRSpace>;
  requestAnimationFrame(callback: (time: number, frame: XRFrame) => void): number;
  end(): Promise<void>;
}
interface XRSpace extends EventTarget {}
interface XRRigidTransform { position: DOMPointReadOnly; orientation: DOMPointReadOnly }
interface XRView { transform: XRRigidTransform; projectionMatrix: Float32Array }
interface XRFrame {
  getViewerPose(base: XRSpace): { transform: XRRigidTransform; views: XRView[] } | null;
  getPose(space: XRSpace, base: XRSpace): { transform: XRRigidTransform } | null;
  getJointPose(joint: XRSpace, base: XRSpace): { transform: XRRigidTransform; radius: number } | null;
}
interface XRInputSource { targetRaySpace: XRSpace; gamepad?: Gamepad | null; hand?: Map<string, XRSpace> | null }
interface XRInputSourceEvent extends Event { inputSource: XRInputSource; frame: XRFrame }
interface WebGL2RenderingContext { makeXRCompatible(): Promise<void> }
declare class XRWebGLLayer {
  constructor(session: XRSession, context: WebGL2RenderingContext, options: { antialias: boolean; depth: boolean });
  framebuffer: WebGLFramebuffer | null;
  framebufferWidth: number;
  framebufferHeight: number;
  getViewport(view: XRView): { x: number; y: number; width: number; height: number };
}
