// What the widgets share. Typed text reaches the page only through `element`, as text.
const start = (name, run) => {
  for (const root of document.querySelectorAll(`.ttv-${name}:not([data-started])`)) {
    root.dataset.started = "";
    // Or the browser's Back would put old input beside results that are not its own.
    for (const control of root.querySelectorAll("input, select, textarea")) control.autocomplete = "off";
    run(root, JSON.parse(root.dataset.settings), (part) => root.querySelector(`[data-part=${part}]`));
  }
};

const element = (tag, className, ...children) => {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
};

const shape = (tag, attributes, ...children) => {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
};

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Thousands of boxes would make each key lag, so the middle ones wait behind a button.
const showEnds = (holder, items, box, end = 60) => {
  holder.replaceChildren();
  if (items.length <= 2.5 * end) return holder.append(...items.map(box));
  const more = element("button", "", `Show the ${counted(items.length - 2 * end, "token")} between`);
  more.type = "button";
  more.addEventListener("click", () => {
    const middle = new DocumentFragment();
    for (const item of items.slice(end, -end)) middle.append(box(item));
    more.replaceWith(middle);
    holder.tabIndex = 0;
    holder.focus();
  });
  holder.append(...items.slice(0, end).map(box), more, ...items.slice(-end).map(box));
};

const dot = (a, b) => {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
};

const toUnit = (row) => {
  const length = Math.sqrt(dot(row, row)) || 1;
  for (let i = 0; i < row.length; i++) row[i] /= length;
  return row;
};

// Large data is fetched on first use, and again only if that failed.
const lazily = (address, prepare) => {
  let loading;
  const load = (resolve, reject) => {
    const script = element("script");
    script.onload = () => resolve(prepare(script.data));
    script.onerror = () => reject((loading = undefined));
    script.src = address;
    document.head.append(script);
  };
  return () => (loading ??= new Promise(load));
};

const LOAD_FAILED = "The data could not be loaded. Check your connection, and type again.";
