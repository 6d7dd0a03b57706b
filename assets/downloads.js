// Fetches exports and saves them. An animation is a job, so its request is repeated until the file is ready.
const downloads = (() => {
  const waiting = new Map();
  const remembered = () => JSON.parse(sessionStorage.getItem("downloads") ?? "[]");
  const keep = (urls) => sessionStorage.setItem("downloads", JSON.stringify(urls));
  const report = () => document.getElementById("export-status")?.replaceChildren([...waiting.values()].join(" · "));

  async function fetchFile(url) {
    const making = `Making the ${url.split("?")[0].split(".").pop().toUpperCase()}`;
    waiting.set(url, `${making}…`);
    for (;;) {
      report();
      const answer = await fetch(url, { method: "POST" });
      const name = answer.headers.get("X-File-Name");
      if (name) return Object.assign(document.createElement("a"), { href: URL.createObjectURL(await answer.blob()), download: name }).click();
      const { error, share } = await answer.json();
      if (error) return plots.complain(error);
      waiting.set(url, `${making}: ${Math.round(100 * share)}%`);
      await new Promise((go) => setTimeout(go, 500));
    }
  }

  let leaving = false;
  addEventListener("beforeunload", () => (leaving = true));
  async function follow(url) {
    await fetchFile(url).catch(() => leaving || plots.complain("The gpgm server does not answer."));
    if (leaving) return; // the next page takes it up
    waiting.delete(url);
    keep(remembered().filter((other) => other !== url));
    report();
  }

  addEventListener("load", () => remembered().forEach(follow));
  return {
    start(file, options) {
      const url = `/export/${file}?${new URLSearchParams({ ...options, ticket: Date.now() })}`;
      keep([...remembered(), url]);
      follow(url);
    },
  };
})();
