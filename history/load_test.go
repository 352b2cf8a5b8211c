package history

import (
	"testing"
)

// BenchmarkLoad decodes releases into an empty cache, one after another.
func BenchmarkLoad(b *testing.B) {
	for name, wanted := range map[string]func(version string) bool{
		"two": func(version string) bool { return version == "1.14.0" || version == "2.19.1" },
		"all": func(string) bool { return true },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c := newCache()
				for position, release := range releases() {
					if wanted(release.Version) {
						c.opsIn(position)
					}
				}
			}
		})
	}
}
