package ccops

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The suffixes of C++, CUDA and HIP, in lower case.
var (
	sourceSuffixes = []string{".cc", ".cpp", ".cxx", ".c++", ".cp", ".cu", ".hip", ".mm", ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx"}
	headerSuffixes = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".hp", ".cuh"}
	// pieceSuffixes are those of files that need not be C++, or not a whole file of it.
	pieceSuffixes = []string{".c", ".inc", ".inl", ".def", ".ipp", ".tpp", ".tcc", ".txx", ".icc", ".ii"}
	// templateSuffixes follow another, on a file from which the build makes source.
	templateSuffixes = []string{".in", ".tpl", ".tmpl", ".template", ".jinja", ".j2"}
)

// role says when a file of a folder is read on its own.
type role uint8

const (
	never role = iota
	always
	// A header may make sense only where it is included.
	unlessIncluded
	unlessIncludedOrPlain
)

func roleOf(name string) role {
	suffix := strings.ToLower(path.Ext(name))
	switch {
	case isTest(name) || isRegistrationHeader(name):
	case slices.Contains(sourceSuffixes, suffix):
		return always
	case slices.Contains(headerSuffixes, suffix):
		return unlessIncluded
	case slices.Contains(pieceSuffixes, suffix), slices.Contains(templateSuffixes, suffix) && roleOf(name[:len(name)-len(suffix)]) != never:
		return unlessIncludedOrPlain
	}
	return never
}

// IsSource reports whether a file of a folder is read for registrations.
func IsSource(name string) bool { return roleOf(name) != never }

// isTest follows the convention of Bazel projects. A test's ops are not the library's.
func isTest(name string) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return strings.HasSuffix(stem, "_test")
}

var registrationWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`REGISTER_\w*(OP|KERNEL)(\b|_|S\b)|OpDefBuilder|OpRegistr|OpKernelRegistrar|TF_Register(Op|Kernel)`)
})

// MayRegister reports whether a text has a word with which ops or kernels are registered.
func MayRegister(text []byte) bool {
	plain := strings.ReplaceAll(string(text), "\x00", "") // UTF-16
	return slices.ContainsFunc([]string{"REGISTER_", "OpDefBuilder", "Registr", "TF_Register"}, func(word string) bool { return strings.Contains(plain, word) }) &&
		registrationWords().MatchString(plain)
}

func (o Options) skips(name string) bool {
	return slices.ContainsFunc(o.Skip, func(pattern string) bool { return matches(path.Clean(pattern), name) })
}

// SkipsFile matches any run of a path's elements that ends below the folder that
// was named, so a pattern means the same on disk and in a revision.
func (o Options) SkipsFile(named, name string) bool {
	for ; len(o.Skip) > 0 && name != named && name != "." && name != "/"; name = path.Dir(name) {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if o.skips(rest) {
				return true
			}
		}
	}
	return false
}

func (r *reader) skipsFile(name string) bool { return r.SkipsFile(r.Path, name) }
