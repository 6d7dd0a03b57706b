// Spells the query for a figure or an export. These routes refuse a parameter that they do not
// know (see callbacks/parameters.py), whereas a page's address may hold any.
const parameters = (() => {
  const known = new Set(document.querySelector("meta[name=route-parameters]").content.split(","));

  function query(options) {
    const entries = Object.entries(options).filter(([name]) => known.has(name));
    return new URLSearchParams(entries);
  }

  return { query };
})();
