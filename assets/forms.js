// What the forms of the runs page (see callbacks/forms.py) do without asking the server.
(() => {
  const FORM = ".runs-page .form";
  const folds = () => [...document.querySelectorAll(`${FORM} details`)];

  // Entries are kept with the page's place in the history. So Back brings them back, and a new
  // visit starts from the defaults.
  function remember() {
    const { triggered, inputs_list: inputs } = window.dash_clientside.callback_context;
    const kept = history.state?.form;
    const isOpening = triggered.length === 0;
    if (isOpening) {
      if (kept) restore(kept);
    } else {
      const entries = inputs.flat().map(({ id, property, value }) => ({ id, property, value }));
      // A fold that was ever open may hold an entry, which must not come back unseen.
      const open = folds().map((fold, index) => fold.open || Boolean(kept?.open[index]));
      history.replaceState({ ...history.state, form: { entries, open } }, "");
    }
  }

  function restore({ entries, open }) {
    for (const { id, property, value } of entries) {
      if (value !== undefined) window.dash_clientside.set_props(id, { [property]: value });
    }
    folds().forEach((fold, index) => {
      fold.open ||= open[index];
    });
  }

  // An error is about what the form held when it was submitted, so any change takes it away.
  function dropError() {
    const message = document.querySelector(`${FORM} [role=status]:has(.error)`);
    if (message) window.dash_clientside.set_props(message.id, { children: null });
  }

  // Returns the rates for a newly chosen treatment, and that treatment. A typed rate stays.
  function applyPreset(treatment, before, presets, ...rates) {
    const presetBefore = presets[before];
    const isTyped = (rate, index) => rate !== presetBefore[index];
    const newRates = rates.map((rate, index) =>
      isTyped(rate, index) ? rate : presets[treatment][index],
    );
    return [...newRates, treatment];
  }

  // Returns a remark on the rates that are not the treatment's own.
  function remarkOnRates(treatment, presets, titles, ...rates) {
    const preset = presets[treatment];
    const typed = titles
      .map((title, index) => ({ title, rate: rates[index], usual: preset[index] }))
      .filter(({ rate, usual }) => numbers.read(rate) !== Number(usual))
      .map(({ title, usual }) => `${title} (${usual})`);
    if (typed.length === 0) return "";
    return `What you typed is used in place of the treatment's ${typed.join(", ")}.`;
  }

  // Returns whether the Problem field is hidden, and whether its stand-in is.
  function showProblem(tableNames) {
    const hasTable = Boolean(tableNames);
    return [hasTable, !hasTable];
  }

  // The paper's treatments are ticked only for a study that is new, and that groups nothing.
  // Returns the treatments, and whether the form now builds on what is stored.
  function suggestTreatments(name, groups, ticked, didBuild, { studies, paper }) {
    const { no_update: noUpdate } = window.dash_clientside;
    const builds = Boolean(groups?.trim()) || studies.includes(name?.trim());
    if (builds === didBuild) return [noUpdate, noUpdate];
    const arePapers = ticked.length === paper.length && paper.every((one) => ticked.includes(one));
    if (builds && arePapers) return [[], builds];
    if (!builds && ticked.length === 0) return [paper, builds];
    return [noUpdate, builds];
  }

  // Returns whether the Runs field is hidden, and then the same for each part that is for breeding.
  function showBreeding(ticked, groups) {
    const breedsNothingNew = ticked.length === 0;
    const onlyGroups = breedsNothingNew && Boolean(groups?.trim());
    const [, parts] = window.dash_clientside.callback_context.outputs_list;
    return [onlyGroups, parts.map(() => breedsNothingNew)];
  }

  // In a list or among the treatments, Enter chooses. So it submits only where text is typed.
  function submitsForm({ key, target, ctrlKey, metaKey }) {
    if (key !== "Enter" || !target.closest(FORM)) return false;
    if (target.type === "textarea") return ctrlKey || metaKey;
    return target.type === "text" && !target.closest(".dash-dropdown-wrapper");
  }

  addEventListener("keydown", (event) => {
    if (event.repeat || event.isComposing || !submitsForm(event)) return;
    // The field hands over its text on this same key, so the click has to come after that.
    setTimeout(() => document.querySelector(`${FORM} button.primary`).click());
  });

  const forms = {
    remember,
    dropError,
    applyPreset,
    remarkOnRates,
    showProblem,
    suggestTreatments,
    showBreeding,
  };
  window.dash_clientside = { ...window.dash_clientside, forms };
})();
