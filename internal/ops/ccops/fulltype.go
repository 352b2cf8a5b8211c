package ccops

import "github.com/opcompat/opcompat/internal/wire/tfpb"

// setFullType applies one of the constructors in TensorFlow's full_type_util.h,
// each of which gives the first output a full type. Any other is code.
func (b *builder) setFullType(call token, arguments []token) error {
	p := &valueParser{stream: b.stream, rest: arguments, last: call}
	constructor := p.qualifiedName()
	var outer, inner *tfpb.FullTypeDef
	if p.accept("(") && textAt(p.rest, 0) != ")" {
		if outer = p.typeID(); p.accept(",") {
			if inner = p.typeID(); inner == nil {
				inner = &tfpb.FullTypeDef{TypeId: tfpb.FullTypeId_TFT_VAR, Attr: &tfpb.FullTypeDef_S{S: p.sum().text}}
			}
		}
	}
	of := func(id tfpb.FullTypeId, args ...*tfpb.FullTypeDef) *tfpb.FullTypeDef {
		return &tfpb.FullTypeDef{TypeId: id, Args: args}
	}
	tensor := of(tfpb.FullTypeId_TFT_TENSOR, inner)
	known := p.accept(")") && len(p.rest) == 0
	switch {
	case outer == nil:
		known = known && (constructor == "NoOp" || constructor == "NoOutputs")
	case inner == nil && constructor == "Nullary":
	case inner == nil && constructor == "UnaryGeneric":
		outer.Args = append(outer.Args, of(tfpb.FullTypeId_TFT_ANY))
	case inner != nil && constructor == "Unary":
		outer.Args = append(outer.Args, inner)
	case inner != nil && constructor == "UnaryTensorContainer":
		outer.Args = append(outer.Args, tensor)
	case inner != nil && constructor == "VariadicTensorContainer":
		outer.Args = append(outer.Args, of(tfpb.FullTypeId_TFT_FOR_EACH, of(tfpb.FullTypeId_TFT_PRODUCT), tensor, inner))
	default:
		known = false
	}
	if b.fullType = outer; !known && p.fault == nil {
		return call.errorf("cannot tell what the type constructor %.60s does to the op", spell(arguments)).
			Try("To read every op without its full type, pass --cc-define 'SetTypeConstructor(...)=SetShapeFn()'.")
	}
	return p.fault
}

// qualifiedName reads a name, and returns it without its namespaces.
func (p *valueParser) qualifiedName() (name string) {
	p.accept("::")
	for more := true; more && len(p.rest) > 0 && p.rest[0].kind == word; more = p.accept("::") {
		name = p.take().text
	}
	return name
}

// typeID reads a name such as TFT_DATASET, or nothing.
func (p *valueParser) typeID() *tfpb.FullTypeDef {
	before := p.rest
	if id, ok := tfpb.FullTypeId_value[p.qualifiedName()]; ok {
		return &tfpb.FullTypeDef{TypeId: tfpb.FullTypeId(id)}
	}
	p.rest = before
	return nil
}
