package ccops

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// TensorFlow's headers are not read, so this file knows what its macros register.

// The macros at which every registration ends.
const (
	kernelMacro = "REGISTER_KERNEL_BUILDER"
	shimMacro   = "REGISTER_TF_OP_SHIM"
)

var registrations = map[string]reach{
	"REGISTER_OP": registersOps, "REGISTER_SYSTEM_OP": registersOps, shimMacro: registersOps,
	kernelMacro: registersKernels, "REGISTER_SYSTEM_KERNEL_BUILDER": registersKernels,
}

// isRegistrationHeader recognises the headers that define those macros, or the
// machinery behind them.
func isRegistrationHeader(name string) bool { return registrationHeader().MatchString(name) }

var registrationHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(core/framework/(op|op_kernel)|kernels/shim/tf_op_shim)\.h$`)
})

func macroOf(definition string) *macro {
	lines, _ := lex(&file{}, definition)
	return parseMacro(lines[0].tokens)
}

// kernelOfType is the body of a macro with the parameters op and T.
func kernelOfType(device string) string {
	return kernelMacro + `(Name(op).Device(` + device + `).TypeConstraint<T>("T"), _)`
}

// tensorFlowMacros are those that stand for a registration.
var tensorFlowMacros = sync.OnceValue(func() map[string]*macro {
	return map[string]*macro{
		"REGISTER_RESOURCE_HANDLE_OP": macroOf(`(Kind) REGISTER_OP(#Kind "HandleOp").Output("resource: resource").SetIsStateful()` +
			`.Attr("container: string = ''").Attr("shared_name: string = ''").SetShapeFn()`),
		"REGISTER_RESOURCE_HANDLE_KERNEL": macroOf(`(Kind) ` + kernelMacro + `(Name(#Kind "HandleOp").Device(DEVICE_CPU), _)`),
		"REGISTER_LINALG_OP":              macroOf(`(op, class, T) ` + kernelOfType("DEVICE_CPU")),
		"REGISTER_LINALG_OP_CPU":          macroOf(`(op, class, T) ` + kernelOfType("DEVICE_CPU")),
		"REGISTER_LINALG_OP_GPU":          macroOf(`(op, class, T) ` + kernelOfType("DEVICE_GPU")),
	}
})

// elementwiseHeader stands in for cwise_ops_common.h, whose macros have names too
// plain to assume anywhere else.
var elementwiseHeader = sync.OnceValue(func() []line {
	kernel := kernelOfType("DEVICE_##on")
	text := "#define REGISTER_VARIANT(class, on, op, _) REGISTER(class, on, op, _, Variant)\n#define REGISTER(class, on, op, functor, T) " + kernel + ";\n"
	parameters, body := "T1", "REGISTER(class, on, op, _, T1)"
	for n := 2; n <= 9; n++ {
		parameters, body = fmt.Sprintf("%s, T%d", parameters, n), fmt.Sprintf("%s REGISTER(class, on, op, _, T%d)", body, n)
		text += fmt.Sprintf("#define REGISTER%d(class, on, op, functor, %s) %s\n", n, parameters, body)
	}
	lines, _ := lex(&file{}, text)
	return lines
})

const callPrefix = "TF_CALL_"

// typeSets holds the TF_CALL_ macros that stand for several dtypes. A member is a
// set, or a dtype that may have the release from which it belongs.
var typeSets = map[string]string{
	"INTEGRAL_TYPES_NO_INT32":       "int8 int16 int64 uint8 uint16 uint32@2.4 uint64@2.4",
	"INTEGRAL_TYPES":                "INTEGRAL_TYPES_NO_INT32 int32",
	"FLOAT_TYPES":                   "half bfloat16@1.5 float double",
	"COMPLEX_TYPES":                 "complex64 complex128",
	"QUANTIZED_TYPES":               "qint8 quint8 qint32",
	"REAL_NUMBER_TYPES":             "INTEGRAL_TYPES FLOAT_TYPES",
	"REAL_NUMBER_TYPES_NO_INT32":    "INTEGRAL_TYPES_NO_INT32 FLOAT_TYPES",
	"REAL_NUMBER_TYPES_NO_BFLOAT16": "INTEGRAL_TYPES half float double",
	"NUMBER_TYPES":                  "REAL_NUMBER_TYPES COMPLEX_TYPES",
	"NUMBER_TYPES_NO_INT32":         "REAL_NUMBER_TYPES_NO_INT32 COMPLEX_TYPES",
	"POD_TYPES":                     "NUMBER_TYPES bool",
	"POD_STRING_TYPES":              "POD_TYPES tstring",
	"ALL_TYPES":                     "POD_STRING_TYPES resource variant@1.7",
	"DATASET_TYPES":                 "ALL_TYPES QUANTIZED_TYPES",
	"SAVE_RESTORE_TYPES":            "REAL_NUMBER_TYPES_NO_BFLOAT16 COMPLEX_TYPES QUANTIZED_TYPES bool tstring",
	"GPU_NUMBER_TYPES_NO_HALF":      "float double",
	"GPU_NUMBER_TYPES":              "half bfloat16@2.12 float double",
	"GPU_ALL_TYPES":                 "GPU_NUMBER_TYPES COMPLEX_TYPES bool",
}

// builtIn returns TensorFlow's macro with a name, or nil.
func (r *reader) builtIn(name string) *macro {
	rest, isCall := strings.CutPrefix(name, callPrefix)
	if !isCall {
		return tensorFlowMacros()[name]
	}
	m, made := r.calls[rest]
	if !made {
		if body := r.callBody(rest); body != "" {
			m = macroOf("(m) " + body)
		}
		r.calls[rest] = m
	}
	return m
}

// callBody returns the body of a TF_CALL_ macro with the parameter m, or "".
func (r *reader) callBody(name string) string {
	if _, isType := dataType(name); isType || name == "tstring" {
		if spelling, ok := map[string]string{"string": "tstring", "resource": "ResourceHandle", "variant": "Variant", "half": "Eigen::half"}[name]; ok {
			name = spelling
		}
		return "m(" + name + ")"
	}
	var calls []string
	for member := range strings.FieldsSeq(typeSets[name]) {
		member, since, late := strings.Cut(member, "@")
		if !late || r.Version == "" || releasename.Compare(r.Version, since) >= 0 {
			calls = append(calls, callPrefix+member+"(m)")
		}
	}
	return strings.Join(calls, " ")
}
