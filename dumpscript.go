package opcompat

import _ "embed" // for the script

//go:embed scripts/dump_ops.py
var dumpScript string

// DumpScript returns a Python script that writes the op registry of the
// TensorFlow under which it runs.
func DumpScript() string { return dumpScript }
