// Pages describe what they show with `h`, and `render` changes only what differs. So focus,
// scrolling and animations survive a redraw, and a string can only ever become a text node.

const SVG = "http://www.w3.org/2000/svg";
const LIVE_PROPERTIES = new Set(["value", "checked"]);
const TYPED_IN = "input:not([type=range])";
const drawn = new WeakMap();

class Sketch {
  constructor(selector, props, children) {
    const [tag, ...classes] = selector.split(".");
    const { key = "", is = {}, vars = {}, ...attributes } = props;
    classes.push(...Object.keys(is).filter((name) => is[name]));
    this.tag = tag;
    this.identity = `${selector}#${key}`;
    this.attributes = { ...attributes, class: classes.join(" ") || null };
    this.vars = vars;
    this.children = children;
  }
}

/**
 * `h("button.primary", { onclick }, "Play")`. Besides attributes and handlers, the optional props
 * are `key` (identity among siblings), `is` (classes to switch) and `vars` (CSS variables).
 */
export function h(selector, ...children) {
  const props = children[0]?.constructor === Object ? children.shift() : {};
  return new Sketch(selector, props, children);
}

export function render(parent, ...children) {
  const wanted = children.flat(Infinity).filter((child) => child || child === 0);
  const spare = new Map();
  for (const node of parent.childNodes) {
    const identity = node instanceof Text ? "text" : drawn.get(node)?.identity;
    spare.set(identity, [...(spare.get(identity) ?? []), node]);
  }
  const nodes = wanted.map((child) => spare.get(child.identity ?? "text")?.shift());
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  wanted.forEach((child, place) => {
    const node = nodes[place] ?? create(parent, child);
    update(node, child);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  });
}

function create(parent, child) {
  if (!(child instanceof Sketch)) return new Text();
  return document.createElementNS(child.tag === "svg" ? SVG : parent.namespaceURI, child.tag);
}

function update(node, sketch) {
  if (node instanceof Text) {
    if (node.data !== String(sketch)) node.data = sketch;
    return;
  }
  const before = drawn.get(node) ?? { attributes: {}, vars: {} };
  if (before === sketch) return;
  drawn.set(node, sketch);
  render(node, sketch.children);
  for (const name in { ...before.attributes, ...sketch.attributes }) {
    const value = sketch.attributes[name];
    const changed = value !== before.attributes[name];
    if (name === "value" && node.matches(TYPED_IN)) {
      // What somebody is typing is theirs, even while it is not yet a value.
      if (changed && node !== document.activeElement) set(node, name, value);
    } else if (changed || LIVE_PROPERTIES.has(name)) set(node, name, value);
  }
  for (const name in { ...before.vars, ...sketch.vars }) {
    node.style.setProperty(`--${name}`, sketch.vars[name] ?? "");
  }
}

function set(node, name, value) {
  if (name.startsWith("on")) node[name] = value || null;
  else if (LIVE_PROPERTIES.has(name)) {
    if (String(node[name]) !== String(value)) node[name] = value;
  } else if (value == null || (value === false && !name.startsWith("aria-"))) {
    node.removeAttribute(name);
  } else node.setAttribute(name, value);
}
