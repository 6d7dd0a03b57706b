// A callback tells the plot of a line of descent whose line to show, by its attribute data-own.
new MutationObserver(() => viewFigures.draw()).observe(document.body, {
  subtree: true,
  attributeFilter: ["data-own"],
});
