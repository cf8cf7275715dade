// Building blocks. Strings only ever become text nodes, so nobody's name can be markup.

/**
 * @param {string} selector A tag and its classes, as in `button.primary`.
 * @param {Record<string, unknown>} properties
 * @param {...unknown} children Nodes, strings and lists of them. What is false or absent is left out.
 * @returns {HTMLElement}
 */
export function make(selector = "div", properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag || "div"), properties);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

/** @param {unknown[]} children */
function present(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null);
}

const shown = new WeakMap();

/**
 * Builds the element's children anew if `data` has changed, so that a focus or a selection otherwise stays.
 * @param {HTMLElement} element
 * @param {unknown} data
 * @param {() => unknown} build
 */
export function refresh(element, data, build) {
  const signature = JSON.stringify([data]);
  if (shown.get(element) === signature) return;
  shown.set(element, signature);
  const controls = () => [...element.querySelectorAll("a, button")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...present([build()]));
  controls()[focused]?.focus({ preventScroll: true });
}

/** @param {string} label @param {() => unknown} onclick @param {string} kind */
export function button(label, onclick, kind = "") {
  return make(`button${kind}`, { type: "button", onclick }, label);
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return make("label.field", {}, make("span", {}, label), control);
}

/** @param {string} name @param {{name: string, label: string}[]} options @param {string} [chosen] */
export function choice(name, options, chosen) {
  const option = (own) => make("option", { value: own.name, selected: own.name === chosen }, own.label);
  return make("select", { name }, options.map(option));
}

/** @param {number} share From 0 to 1. @param {string} kind */
export function bar(share, kind = "") {
  const filled = make(`span${kind}`);
  filled.style.width = `${100 * share}%`;
  return make(".bar", {}, filled);
}

/** @param {string} label @param {unknown} value @param {string} kind */
export function figure(label, value, kind = "") {
  return make(`.figure${kind}`, {}, make("b", {}, String(value)), make("span", {}, label));
}

/** @param {?number} seconds */
export function clock(seconds) {
  if (seconds == null) return "–";
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** @param {?number} share */
export function percent(share) {
  return share?.toLocaleString(document.documentElement.lang, { style: "percent", maximumFractionDigits: 1 }) ?? "–";
}

/**
 * The clipboard's own interface is missing on a page that does not come by TLS.
 * @param {HTMLElement} source @param {HTMLElement} control @param {string} done
 */
export async function copy(source, control, done) {
  getSelection().selectAllChildren(source);
  const written = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  const label = control.textContent;
  if (label !== done && (written || document.execCommand("copy"))) {
    control.textContent = done;
    setTimeout(() => (control.textContent = label), 1500);
  }
}
