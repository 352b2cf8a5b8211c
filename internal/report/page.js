// filterBy keeps three things in step: the fields of the form, the address after
// "#", and the entries of <main>. Given the fields' values, shows(entry) says
// whether an entry passes them, and isExact(entry) whether it bears the very
// name that was typed. describe(shown) returns the count to display.
function filterBy({ shows, isExact, describe }) {
  const form = document.getElementById("filters");
  const main = document.querySelector("main");
  const unknown = document.getElementById("unknown");
  const entries = [...main.children];
  const fields = [...form.querySelectorAll("[name]")];
  const valueOf = (field) => (field.type === "checkbox" ? (field.checked ? "1" : "") : field.value.trim());
  const topOf = (element) => element.getBoundingClientRect().top;
  let promoted = [];
  let search = null; // the word that is being typed
  let saving;

  function apply() {
    const focused = main.contains(document.activeElement) && document.activeElement;
    const values = Object.fromEntries(fields.map((field) => [field.name, valueOf(field).toLowerCase()]));
    for (const entry of entries) entry.hidden = !shows(entry, values);
    const shown = entries.filter((entry) => !entry.hidden);
    // Entries move in the document, so that the keyboard follows the same order.
    for (const entry of promoted.reverse()) main.insertBefore(entry, entries[entries.indexOf(entry) + 1] ?? null);
    promoted = shown.filter((entry) => isExact(entry, values));
    main.prepend(...promoted);
    for (const entry of shown.length === 1 ? shown : promoted) {
      const details = entry.closest("details") ?? entry.querySelector(":scope > details");
      if (details) details.open = true;
    }
    main.classList.toggle("filtered", Object.values(values).some(Boolean));
    document.getElementById("count").value = describe(shown, values);
    document.getElementById("none").hidden = shown.length > 0 || entries.length === 0;
    // An element loses the focus when it is moved or hidden.
    if (focused) (focused.closest("[hidden]") ? main : focused).focus({ preventScroll: true });
  }

  // showResults scrolls to the first result, if it is under the form or lower than this.
  function showResults(lowest) {
    if (topOf(main) < form.offsetHeight || topOf(main) > lowest) scrollBy(0, topOf(main) - form.offsetHeight);
  }

  // Each step of the history keeps its place by an entry, and not in pixels, as
  // entries above it may be opened before the reader comes back.
  function savePlace() {
    clearTimeout(saving);
    const entry = [...main.children].find((e) => !e.hidden && e.getBoundingClientRect().bottom > form.offsetHeight);
    history.replaceState({ entry: entries.indexOf(entry), top: topOf(entry ?? main) }, "");
  }

  // A search is one step of the history, not one a letter. It ends with Enter, on
  // leaving the field, on typing over it, or on deleting from it after a pause.
  function continuesSearch(field) {
    const [was, now] = [search, { field, text: field?.value, time: performance.now() }];
    search = field?.type === "search" ? now : null;
    if (!search || was?.field !== field) return false;
    return now.text.startsWith(was.text) || (was.text.startsWith(now.text) && was.text.length - now.text.length === 1 && now.time - was.time < 1000);
  }

  function changed(field) {
    const query = new URLSearchParams(fields.map((f) => [f.name, valueOf(f)]).filter(([, value]) => value)).toString();
    if (query !== location.hash.slice(1)) {
      const address = location.href.split("#")[0] + (query && "#" + query);
      if (continuesSearch(field)) {
        history.replaceState(null, "", address);
      } else {
        savePlace();
        history.pushState(null, "", address);
      }
    }
    unknown.hidden = true;
    apply();
    showResults(innerHeight - 100);
  }

  // optionFor also takes a release as it is typed elsewhere: 1.14, 1.14.2 or tf@1.14.
  function optionFor(menu, wanted) {
    const options = [...menu.options];
    const version = wanted.replace(/^.*@/, "");
    const line = /^\d+\.\d+/.exec(version)?.[0];
    return options.find((o) => o.value.toLowerCase() === version.toLowerCase()) ?? options.findLast((o) => (o.value + ".").startsWith(line + "."));
  }

  function fill(query) {
    const ignored = [];
    for (const field of fields) {
      const wanted = (query.get(field.name) ?? "").trim();
      if (field.type === "checkbox") {
        field.checked = !/^(|0|false|no|off)$/i.test(wanted);
      } else if (field.options) {
        const option = optionFor(field, wanted);
        field.selectedIndex = option?.index ?? 0;
        if (!option) ignored.push(`${field.name}=${wanted}`);
      } else {
        field.value = wanted;
      }
    }
    unknown.textContent = `Nothing on this page has ${ignored.join(" or ")}, so that filter is left out.`;
    unknown.hidden = ignored.length === 0;
  }

  const queryOf = (hash) => new URLSearchParams(hash.includes("=") ? hash.slice(1) : "op=" + hash.slice(1));

  function followAddress() {
    const place = history.state;
    fill(queryOf(location.hash));
    search = null;
    apply();
    if (place) scrollBy(0, topOf(entries[place.entry] ?? main) - place.top);
    else if (location.hash || scrollY > 0) showResults(innerHeight / 2);
  }

  const choose = (values) => {
    fill(new URLSearchParams(values));
    changed();
  };
  form.addEventListener("input", (event) => changed(event.target));
  form.addEventListener("change", (event) => (event.target.type === "search" ? (search = null) : changed()));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    choose({});
  });
  // The browser would move the focus to the document, as no element has such a name.
  main.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    choose(queryOf(link.hash));
  });
  // To the browser, what lies under the form is in view.
  main.addEventListener("focusin", ({ target }) => {
    const covered = form.getBoundingClientRect().bottom + 8 - topOf(target);
    if (covered > 0 && target !== main && target.matches(":focus-visible")) scrollBy(0, -covered);
  });
  addEventListener("scroll", () => {
    clearTimeout(saving);
    saving = setTimeout(savePlace, 200);
  });
  main.tabIndex = -1;
  history.scrollRestoration = "manual";
  addEventListener("popstate", followAddress);
  followAddress();
  return choose;
}
