// Fetches exports and saves them. A slow export is a job, so its request is repeated until the
// file is ready. Unfinished requests are kept in the session, and the next page takes them up.
const downloads = (() => {
  const POLL_MS = 500;
  const MOST_SECONDS_SHOWN = 90;
  const STORAGE_KEY = "downloads";

  const reports = new Map(); // This holds a line of progress for each unfinished request's URL.
  let leavingPage = false;

  function unfinishedUrls() {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  }

  function storeUnfinished(urls) {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(urls));
  }

  function showReports() {
    const text = Array.from(reports.values()).join(" · ");
    document.getElementById("export-status")?.replaceChildren(text);
  }

  function report(url, text) {
    reports.set(url, text);
    showReports();
  }

  function formatOf(url) {
    const [path] = url.split("?");
    const extension = path.split(".").at(-1);
    return extension.toUpperCase();
  }

  function save(blob, fileName) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = fileName;
    link.click();
  }

  // Returns words on the time left at the pace so far, or none while that pace is not known.
  function timeLeft(start, now) {
    if (start === null || now.share <= start.share) return "";
    const secondsForAll = (now.time - start.time) / 1000 / (now.share - start.share);
    const seconds = Math.ceil(secondsForAll * (1 - now.share));
    if (seconds < MOST_SECONDS_SHOWN) return `, about ${seconds} s left`;
    return `, about ${Math.round(seconds / 60)} min left`;
  }

  // Asks until the answer is the file or an error.
  async function fetchFile(url) {
    const making = `Making the ${formatOf(url)}`;
    report(url, `${making}…`);
    let start = null; // This holds the time and the share at the first sign of progress.
    while (true) {
      const answer = await connection.request(url, { method: "POST" });
      const fileName = answer.headers.get("X-File-Name");
      if (fileName) {
        save(await answer.blob(), fileName);
        const cautions = JSON.parse(answer.headers.get("X-Cautions") ?? "[]");
        if (cautions.length > 0) messages.caution(`${fileName} is saved. ${cautions.join(" ")}`);
        return;
      }
      const { error, share } = await answer.json();
      if (error) {
        messages.complain(error);
        return;
      }
      const now = { time: performance.now(), share };
      if (share > 0) start ??= now;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      report(url, `${making}: ${Math.round(100 * share)}%${timeLeft(start, now)}`);
    }
  }

  async function follow(url) {
    try {
      await fetchFile(url);
    } catch {
      if (leavingPage) return;
      const isUp = await connection.check();
      if (!isUp) return followOnReturn(url);
      messages.complain(`The ${formatOf(url)} could not be made.`);
    }
    if (leavingPage) return; // The request stays in the session, for the next page.
    const others = unfinishedUrls().filter((other) => other !== url);
    storeUnfinished(others);
    reports.delete(url);
    showReports();
  }

  async function followOnReturn(url) {
    report(url, `The ${formatOf(url)} waits for the server.`);
    await connection.untilUp();
    await follow(url);
  }

  // Starts an export, such as "network.svg". The ticket tells it from an earlier, equal request.
  function start(file, options) {
    const query = parameters.query({ ...options, ticket: Date.now() });
    const url = `/export/${file}?${query}`;
    storeUnfinished([...unfinishedUrls(), url]);
    follow(url);
  }

  addEventListener("load", () => {
    for (const url of unfinishedUrls()) follow(url);
  });
  addEventListener("beforeunload", () => {
    leavingPage = true;
  });

  return { start };
})();
