// Tells the server which page the address names, on loading and on Back or Forward.
(() => {
  function address() {
    // The time makes the value new, even when the address is the one that was last reported.
    return { path: location.pathname, search: location.search, time: performance.now() };
  }

  addEventListener("popstate", () => {
    window.dash_clientside.set_props("address", { data: address() });
  });

  window.dash_clientside = { ...window.dash_clientside, shell: { address } };
})();
