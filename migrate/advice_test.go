package migrate_test

import "testing"

func TestNoAdviceNamesAPackageThatLacksAnOp(t *testing.T) {
	text := node("t", "Placeholder", "dtype=type: DT_STRING") + node("a", "CaseFoldUTF8", "t") + node("b", "MaxSpanningTree", "t")
	for release, advice := range map[string]int{"1.5.1": 0, "1.15.5": 0, "2.2.3": 1} {
		same(t, len(run(t, text, tf(release), none).report.Advice), advice)
	}
	// Addons ended with 2.15, whichever of its ops this is.
	same(t, len(run(t, node("y", "Addons>Unheard"), tf("2.19.1"), none).report.Advice), 0)
}
