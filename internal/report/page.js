// filterBy keeps three things in step: the fields of the form, the address after
// "#", and the entries of <main>. Given the fields' values, shows(entry) says
// whether an entry passes them, and isExact(entry) whether it bears the very
// name that was typed. describe(shown) returns the count to display.
function filterBy({ shows, isExact, describe }) {
  const form = document.getElementById("filters");
  const main = document.querySelector("main");
  const entries = [...main.children];
  const fields = [...form.querySelectorAll("[name]")];
  const valueOf = (field) => (field.type === "checkbox" ? (field.checked ? "1" : "") : field.value.trim());
  let promoted = [];
  let typingIn = null;

  function apply() {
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
    document.getElementById("count").value = describe(shown, values);
    document.getElementById("none").hidden = shown.length > 0 || entries.length === 0;
  }

  function showResults() {
    const top = main.getBoundingClientRect().top;
    if (top < form.offsetHeight || top > innerHeight - 100) scrollBy(0, top - form.offsetHeight);
  }

  // A word that is typed is one step of the browser's history, not one a letter.
  function changed(field) {
    apply();
    const query = new URLSearchParams(fields.map((f) => [f.name, valueOf(f)]).filter(([, value]) => value)).toString();
    if (query !== location.hash.slice(1)) {
      history[field && field === typingIn ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + (query && "#" + query));
      typingIn = field?.type === "search" ? field : null;
    }
    showResults();
  }

  function fill(query) {
    for (const field of fields) {
      if (field.type === "checkbox") field.checked = query.has(field.name);
      else field.value = query.get(field.name) ?? "";
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
  }

  function followAddress() {
    const hash = location.hash.slice(1);
    fill(new URLSearchParams(hash.includes("=") ? hash : "op=" + hash));
    typingIn = null;
    apply();
    if (hash || scrollY > 0) showResults();
  }

  const choose = (values) => {
    fill(new URLSearchParams(values));
    changed();
  };
  form.addEventListener("input", (event) => changed(event.target));
  form.addEventListener("change", (event) => event.target.type === "search" || changed());
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    choose({});
  });
  history.scrollRestoration = "manual";
  addEventListener("hashchange", followAddress);
  followAddress();
  return choose;
}
