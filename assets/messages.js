// Shows an error or a caution at the foot of the page, in the same place as a callback's failure.
const messages = (() => {
  function show(text, className) {
    // A new key makes a new element, which is visible even if the last message has faded.
    const props = { children: text, className, key: String(Date.now()) };
    const message = { namespace: "dash_html_components", type: "Div", props };
    window.dash_clientside.set_props("toast", { children: message });
  }

  return {
    NO_ANSWER: "The gpgm server does not answer.",
    complain: (text) => show(text, ""),
    caution: (text) => show(text, "export-caution"),
  };
})();
