// Brings the card of a program, or its line of descent, into sight when a click asks for it.
(() => {
  // A click in one of these may choose a program. One beside the network is shown on the network.
  const CHOOSERS = "#best-program, [role=tabpanel]";
  let programBefore;

  function scrollTo(selector) {
    document.querySelector(selector).scrollIntoView({ block: "start", behavior: "smooth" });
  }

  function follow(clicked) {
    const { program } = view.state.options;
    const asksAgain = clicked.closest("#best-program button");
    if (clicked.closest(".to-descent")) {
      scrollTo("[role=tablist]");
    } else if (program && (program !== programBefore || asksAgain)) {
      scrollTo("#program-card");
    }
  }

  function onClick({ target }) {
    if (!target.closest?.(`${CHOOSERS}, .to-descent`)) return;
    programBefore = view.state.options.program;
    setTimeout(follow, 0, target); // By then the view has changed.
  }

  // A tree that scrolls starts with its root in the middle.
  function showRoot() {
    const scroller = document.querySelector(".program-scroll");
    const root = scroller?.querySelector(".textpoint");
    if (!root) return;
    const offset = root.getBoundingClientRect().left - scroller.getBoundingClientRect().left;
    scroller.scrollBy(offset - scroller.clientWidth / 2, -scroller.scrollTop);
  }

  addEventListener("click", onClick, { capture: true });
  plots.listen("plotly_react", (box) => {
    if (box.id === "program") showRoot();
  });
})();
