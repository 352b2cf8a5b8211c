const findingsOf = (section) => [...section.querySelectorAll(".finding")];
const opOf = (finding) => (finding.dataset.op ?? finding.parentElement.dataset.op).toLowerCase();
const modelOf = (section) => (section.dataset.model ?? "").toLowerCase();
const total = document.querySelectorAll(".finding").length;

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
  describe: (shown) => `Showing ${shown.flatMap(findingsOf).filter((f) => !f.hidden).length} of ${total}`,
});
