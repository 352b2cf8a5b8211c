const form = document.getElementById("filters");
const { op, release, mark } = form.elements;
const bars = document.querySelectorAll("#chart button");
const ops = [...document.querySelectorAll("details")];

// The release and the mark must hold for one and the same event.
function matches(event) {
  return (!release.value || event.dataset.release === release.value) &&
    (!mark.value || event.dataset.marks.split(" ").includes(mark.value));
}

function filter() {
  const name = op.value.trim().toLowerCase();
  const byEvent = Boolean(release.value || mark.value);
  for (const details of ops) {
    const events = [...details.querySelectorAll("li")];
    details.hidden = !details.dataset.op.toLowerCase().includes(name) || !events.some(matches);
    for (const event of events) event.classList.toggle("match", byEvent && matches(event));
  }
  for (const bar of bars) {
    bar.setAttribute("aria-pressed", bar.dataset.release === release.value && bar.dataset.mark === mark.value);
  }
  const shown = ops.filter((details) => !details.hidden);
  if (shown.length === 1) shown[0].open = true;
  document.getElementById("count").textContent = `${shown.length} of ${ops.length} ${ops.length === 1 ? "op" : "ops"}`;
}

for (const bar of bars) {
  bar.addEventListener("click", () => {
    form.reset();
    release.value = bar.dataset.release;
    mark.value = bar.dataset.mark;
    filter();
  });
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after the event.
form.addEventListener("reset", () => setTimeout(filter));
filter();

// Where the chart does not fit, the newest releases show first.
const chart = document.querySelector(".scroll");
chart.scrollLeft = chart.scrollWidth;
