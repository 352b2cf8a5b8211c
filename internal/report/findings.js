const findingsOf = (section) => [...section.querySelectorAll(".finding")];
const opOf = (finding) => (finding.dataset.op ?? finding.parentElement.dataset.op).toLowerCase();
const modelOf = (section) => (section.dataset.model ?? "").toLowerCase();

// A behaviour is listed under each of its ops, and counts once, as in the verdict.
function tally(findings) {
  const behaviours = findings.filter((f) => "behaviour" in f.dataset);
  return { changes: findings.length - behaviours.length, behaviours: new Set(behaviours.map((f) => f.dataset.rule)).size };
}
const total = tally(findingsOf(document));
const share = (part, whole, noun) => `${part} of ${whole} ${noun}${whole === 1 ? "" : "s"}`;

function passes(finding, { op, rule, direction, level, failing }) {
  const is = finding.dataset;
  return opOf(finding).includes(op) && is.breaks.includes(direction) &&
    (!rule || is.rule === rule) && (!level || is.level === level) && (!failing || "fails" in is);
}

filterBy({
  shows(section, { model = "", ...rest }) {
    const findings = findingsOf(section);
    for (const finding of findings) finding.hidden = !passes(finding, rest);
    // A model with no findings still has its verdict to show.
    return modelOf(section).includes(model) && (findings.some((f) => !f.hidden) || !Object.values(rest).some(Boolean));
  },
  isExact: (section, { model, op }) => modelOf(section) === model && model !== "" ||
    op !== "" && findingsOf(section).some((f) => !f.hidden && opOf(f) === op),
  describe(shown) {
    const { changes, behaviours } = tally(shown.flatMap(findingsOf).filter((f) => !f.hidden));
    const count = share(changes, total.changes, document.querySelector("main").dataset.noun);
    return total.behaviours ? `${count}, ${share(behaviours, total.behaviours, "behaviour")}` : count;
  },
});
