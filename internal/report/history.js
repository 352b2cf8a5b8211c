const bars = [...document.querySelectorAll("#chart button")];
const total = document.querySelector("main").children.length;
const columns = [...document.querySelectorAll("#chart .axis th")].map((th) => th.dataset.version);
const versionOf = (element) => columns[element.dataset.release];

const partsNamed = (event, word) => (event.dataset.parts?.split(" ") ?? []).filter((part) => part.toLowerCase().includes(word));

// The release, the mark and the attr must hold for one and the same event.
function matches(event, { release, mark }, part) {
  return (!release || versionOf(event).toLowerCase() === release) && (!mark || event.dataset.marks.split(" ").includes(mark)) &&
    (!part || partsNamed(event, part).length > 0);
}

const choose = filterBy({
  shows(details, values) {
    // A word that is not in the op's name is looked for in its attrs, inputs and outputs.
    const part = details.dataset.op.toLowerCase().includes(values.op) ? "" : values.op;
    const events = [...details.querySelectorAll("li")];
    const matching = events.filter((event) => matches(event, values, part));
    for (const event of events) event.classList.toggle("match", Boolean(values.release || values.mark || part) && matching.includes(event));
    details.querySelector(".found").textContent = part && [...new Set(matching.flatMap((event) => partsNamed(event, part)))].join(", ");
    return matching.length > 0;
  },
  isExact: (details, { op }) => details.dataset.op.toLowerCase() === op,
  describe(shown, { release, mark }) {
    for (const bar of bars) bar.setAttribute("aria-pressed", versionOf(bar).toLowerCase() === release && bar.dataset.mark === mark);
    return `${shown.length} of ${total} ${total === 1 ? "op" : "ops"}`;
  },
});

// The chart is one stop for Tab, and the arrows move within it. They go by the
// cells' places on the screen, as a narrow screen turns the chart on its side.
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function neighbour(bar, [dx, dy]) {
  const from = bar.parentElement.getBoundingClientRect();
  let nearest, least = Infinity;
  for (const other of bars) {
    const to = other.parentElement.getBoundingClientRect();
    const ahead = (to.x - from.x) * dx + (to.y - from.y) * dy;
    const distance = ahead + 100 * Math.abs((to.x - from.x) * dy + (to.y - from.y) * dx);
    if (ahead > 1 && distance < least) [nearest, least] = [other, distance];
  }
  return nearest;
}

for (const bar of bars) {
  bar.tabIndex = bar === bars[0] ? 0 : -1;
  bar.addEventListener("click", () => choose({ release: versionOf(bar), mark: bar.dataset.mark }));
  bar.addEventListener("focus", () => bars.forEach((other) => (other.tabIndex = other === bar ? 0 : -1)));
  bar.addEventListener("keydown", (event) => {
    if (!(event.key in arrows) || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour(bar, arrows[event.key])?.focus();
  });
}
