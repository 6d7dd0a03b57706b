// Says in an upload box (see callbacks/uploads.py) which files it has, and refuses big ones.
(() => {
  const MOST_NAMES = 4;
  const MEGABYTE = 2 ** 20;

  function listNames(names) {
    const listed = names.slice(0, MOST_NAMES).join(", ");
    const unlisted = names.length - MOST_NAMES;
    return unlisted > 0 ? `${listed} and ${unlisted} more` : listed;
  }

  // Returns the list of names, and whether the button that removes the files is hidden.
  function show(names) {
    return names ? [listNames(names), false] : ["", true];
  }

  function remove() {
    return [null, null];
  }

  // Files that are too big are never read. The box takes their names without their contents, so
  // they replace whatever it had, and the form refuses to start until they are removed.
  function checkSize(event) {
    const box = event.target.closest?.("[data-upload]");
    if (!box) return;
    const files = [...(event.dataTransfer ?? event.target).files]; // dropped, or else chosen
    let bytes = 0;
    for (const file of files) bytes += file.size;
    if (bytes <= Number(box.dataset.megabytes) * MEGABYTE) return;
    event.preventDefault();
    event.stopPropagation();
    const filename = files.map((file) => file.name);
    window.dash_clientside.set_props(box.dataset.upload, { filename, contents: null });
  }

  addEventListener("change", checkSize, { capture: true });
  addEventListener("drop", checkSize, { capture: true });

  window.dash_clientside = { ...window.dash_clientside, uploads: { show, remove } };
})();
