// Fetches figures from the server and draws them, with their titles, legends and the generation cursor.
const plots = (() => {
  const REST = 20; // a figure is due again after this many times as long as it took
  const LONGEST_REST_MS = 3000;
  const handlers = {};
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  let library, cursorAt, turn = Promise.resolve();

  const plotly = () =>
    (library ??= new Promise((onload) => document.head.append(element("script", { src: document.querySelector("meta[name=plotly-script]").content, onload }))));

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children); // a string becomes text, never markup
    return made;
  }

  function swatch(look) {
    if (!look) return "";
    const { colour, width, dashes, opacity } = look;
    if (!width) return element("span", { className: "dot", style: `background:${colour}` });
    let at = 0;
    const stops = dashes.map((length, gap) => `${gap % 2 ? "transparent" : colour} ${at}px ${(at += length)}px`);
    const fill = stops.length ? `repeating-linear-gradient(90deg,${stops})` : colour;
    return element("span", { className: "swatch", style: `height:${Math.min(width, 6)}px;background:${fill};opacity:${opacity}` });
  }

  // The buttons stay in place while their counts change, so that they can be clicked during playback.
  function labelTypes(types) {
    const row = document.getElementById("types");
    types.forEach(([label, look, kind, hidden, meaning], at) => {
      const about = { className: "key chip", title: `${meaning} Click to hide or show these edges.` };
      const chip = row.children[at] ?? row.appendChild(element("button", about, swatch(look), " "));
      Object.assign(chip.dataset, { option: "hide", value: kind });
      chip.setAttribute("aria-pressed", hidden);
      chip.firstChild.style.cssText = swatch(look).style.cssText;
      chip.lastChild.data = label;
    });
  }

  async function draw(box, { data, layout, config, title, legend, types }, width, height) {
    const fresh = !box.data;
    await Plotly.react(box, data, { ...layout, width, height }, config);
    if (fresh) {
      for (const [name, handle] of Object.entries(handlers)) box.on(name, (event) => handle(box, event));
      box.on("plotly_afterplot", () => placeCursor(box));
    }
    document.getElementById(`${box.id}-title`)?.replaceChildren(title);
    const keys = legend.map(([label, look]) => element("span", { className: "key" }, swatch(look), label));
    document.getElementById(`${box.id}-legend`)?.replaceChildren(...keys);
    if (types) labelTypes(types);
    placeCursor(box);
  }

  function complain(children) {
    const message = { namespace: "dash_html_components", type: "Div", props: { children, key: `${Date.now()}` } };
    window.dash_clientside.set_props("toast", { children: message });
  }

  const load = (url) =>
    fetch(url).then((answer) => answer.json()).catch(() => ({ error: "The gpgm server does not answer." }));

  // Figures below the window take turns, so that they do not hold up those in it.
  const pause = () => new Promise((go) => setTimeout(go, 120));
  const below = (box) => box.getBoundingClientRect().top > innerHeight;
  const above = (box) => box.getBoundingClientRect().bottom < 0;
  const awaited = () => [...document.querySelectorAll(".plot")].some((box) => box.busy && !box.waiting && !box.shown && !below(box));
  const spareMoment = () => (turn = turn.then(async () => { do await pause(); while (awaited()); }));

  // A box has one request at a time, and goes on until it shows the last thing asked of it. So a late answer
  // can never replace a newer one. `next` is fetched meanwhile, to be ready for the following frame.
  function show(box, what, view, next) {
    const [width, height] = [box.clientWidth, box.clientHeight];
    const size = { width: Math.max(300, Math.min(width, 5000)), height: Math.max(200, Math.min(height, 5000)) };
    const url = (options) => `/figure/${what}?${new URLSearchParams({ ...options, ...size, dark: darkness.matches })}`;
    box.wanted = { url: url(view), next: next && url(next), width, height };
    return box.busy ? box.done : (box.done = catchUp(box));
  }

  async function catchUp(box) {
    box.busy = true;
    try {
      while (box.shown !== box.wanted.url && box.isConnected) {
        box.waiting = below(box); // if it is scrolled into view meanwhile, it must not wait for itself
        if (box.waiting) await spareMoment();
        box.waiting = false;
        const { url, next, width, height } = box.wanted;
        const start = performance.now();
        const [figure] = await Promise.all([box.ahead?.url === url ? box.ahead.answer : load(url), plotly()]);
        box.ahead = next && { url: next, answer: load(next) };
        if (figure.error) complain(figure.error);
        else if (box.isConnected) await draw(box, figure, width, height);
        box.shown = url;
        box.rested = performance.now() + Math.min(REST * (performance.now() - start), LONGEST_REST_MS);
      }
    } finally {
      box.busy = false;
    }
  }

  // The cursor is an element over the plot. Moving it costs nothing, where a Plotly shape would redraw.
  function placeCursor(box) {
    if (!box.matches(".timed") || !box._fullLayout) return;
    const { xaxis, yaxis } = box._fullLayout;
    const cursor = box.querySelector(".cursor") ?? box.appendChild(element("div", { className: "cursor" }));
    const x = xaxis.l2p(cursorAt);
    cursor.hidden = !(x >= 0 && x <= xaxis._length);
    cursor.dataset.generation = cursorAt;
    cursor.style.cssText = `left:${xaxis._offset + x}px;top:${yaxis._offset}px;height:${yaxis._length}px`;
  }

  if (location.pathname !== "/runs") plotly(); // loads while Dash starts
  return {
    show,
    complain,
    darkness,
    isBusy: (box) => box.busy,
    isDue: (box) => !box.busy && !document.hidden && !below(box) && !above(box) && performance.now() > box.rested,
    listen: (more) => Object.assign(handlers, more),
    placeCursors(generation) {
      cursorAt = generation;
      document.querySelectorAll(".plot").forEach(placeCursor);
    },
  };
})();
