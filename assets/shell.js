// Tells the server which page the address names, on loading and on Back or Forward.
(() => {
  const address = () => ({ path: location.pathname, search: location.search, at: performance.now() });
  window.dash_clientside = { ...window.dash_clientside, shell: { address } };
  addEventListener("popstate", () => window.dash_clientside.set_props("address", { data: address() }));
})();
