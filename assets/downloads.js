// Fetches exports and saves them. A slow export is a job, so its request is repeated until the
// file is ready. Unfinished requests are kept in the session, and the next page takes them up.
const downloads = (() => {
  const POLL_MS = 500;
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

  // Asks until the answer is the file or an error.
  async function fetchFile(url) {
    const making = `Making the ${formatOf(url)}`;
    report(url, `${making}…`);
    while (true) {
      const answer = await fetch(url, { method: "POST" });
      const fileName = answer.headers.get("X-File-Name");
      if (fileName) {
        save(await answer.blob(), fileName);
        return;
      }
      const { error, share } = await answer.json();
      if (error) {
        messages.complain(error);
        return;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      report(url, `${making}: ${Math.round(100 * share)}%`);
    }
  }

  async function follow(url) {
    try {
      await fetchFile(url);
    } catch {
      if (!leavingPage) messages.complain(messages.NO_ANSWER);
    }
    if (leavingPage) return; // The request stays in the session, for the next page.
    const others = unfinishedUrls().filter((other) => other !== url);
    storeUnfinished(others);
    reports.delete(url);
    showReports();
  }

  // Starts an export, such as "network.svg". The ticket tells it from an earlier, equal request.
  function start(file, options) {
    const query = new URLSearchParams({ ...options, ticket: Date.now() });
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
