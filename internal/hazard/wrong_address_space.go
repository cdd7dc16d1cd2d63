package hazard

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var wrongAddressSpaceRule = rule{codes: []diag.Code{diag.WrongAddressSpace}, run: checkSpaces}

// checkSpaces reports an address of one state space that is used as one of another.
func checkSpaces(p *pass) {
	checkConversions(p)
	for a := range p.Accesses() {
		if !checkSpace(p, a) {
			p.faulty[a.Operand] = true
		}
	}
}

// hasWindow reports whether an offset in s differs from the generic address of the same byte.
// A generic address outside the windows is a global one as it stands.
func hasWindow(s isa.Space) bool {
	return s == isa.Shared || s == isa.Local || s == isa.Const
}

func offsetIn(s isa.Space) (v facts.Value) {
	v.Space = s
	return v
}

// describeAddress words what kind of address v is.
func describeAddress(v facts.Value) string {
	switch {
	case v.Space == isa.Global:
		return "an address in .global"
	case v.Is(facts.IsGeneric):
		return fmt.Sprintf("a generic address of .%s memory", v.Space)
	default:
		return fmt.Sprintf("an offset in .%s", v.Space)
	}
}

// fits reports whether v may stand where an address in s is expected. A function
// with isspacep may have tested for the space that it names.
func fits(p *pass, v facts.Value, s isa.Space) bool {
	switch {
	case v.Space == isa.Generic, v.Space == isa.Param, s == isa.Param:
		return true
	case s == isa.Generic:
		return v.Is(facts.IsGeneric) || !hasWindow(v.Space)
	case v.Space != s:
		return p.Has(ir.Does(isa.DoTestSpace))
	default:
		return !v.Is(facts.IsGeneric) || !hasWindow(s)
	}
}

func checkConversions(p *pass) {
	for at := range p.Reachable(ir.Does(isa.DoToGeneric, isa.DoFromGeneric)) {
		op, source := p.Opcode(at), p.Operand(at, 1)
		v, expected := p.ValueOf(source), op.Space
		if source.Kind != ir.RegisterOperand {
			continue
		}
		if op.Action == isa.DoFromGeneric {
			expected = isa.Generic
		}
		wrongWindow := op.Action == isa.DoFromGeneric && !fits(p, offsetIn(v.Space), op.Space)
		if !wrongWindow && fits(p, v, expected) {
			continue
		}
		name := p.RegisterName(source.Register())
		problem := "so the result points nowhere in ." + op.Space.String()
		if v.Space == op.Space {
			problem = "and converting it a second time gives a wrong address"
		}
		r := p.warn(diag.WrongAddressSpace, p.OperandSpan(at, source), "%s holds %s, %s", name, describeAddress(v), problem)
		noteOrigin(p, r, source)
	}
}

// checkSpace reports whether an access's address is of the kind that it expects.
func checkSpace(p *pass, a facts.Access) bool {
	// ptxas converts the address of a variable that is named in place.
	if a.Operand.Kind != ir.RegisterOperand || fits(p, a.Address, a.Space) {
		return true
	}
	// Triton gives tcgen05.commit an offset for a generic address, and ThunderKittens gives tcgen05.alloc the
	// reverse. Both work: on these GPUs, ptxas makes the offset the low half of the generic address.
	if p.Opcode(a.At).Protocol == isa.Tcgen05Protocol && a.Address.Space == isa.Shared {
		return true
	}
	if !p.isFirst(diag.WrongAddressSpace, origin(p, a.Operand)) {
		return false
	}
	expected := "a generic address"
	if a.Space != isa.Generic {
		expected = describeAddress(offsetIn(a.Space))
	}
	op := p.Opcode(a.At)
	r := p.warn(diag.WrongAddressSpace, p.OperandSpan(a.At, a.Operand), "%s holds %s, but %s takes it as %s, so it may touch other memory or fault",
		p.RegisterName(a.Operand.Register()), describeAddress(a.Address), op.Name, expected)
	noteOrigin(p, r, a.Operand)
	// The table knows which spaces the instruction can name.
	respelt := op.Name + "." + a.Address.Space.String() + strings.TrimPrefix(op.Spelling.Text, op.Name)
	if a.Space == isa.Generic && isScalarAccess(op) && isa.Lookup(respelt).LegalOn(p.Module.Platform) {
		r.Fix(fmt.Sprintf("Use %s.%s", op.Name, a.Address.Space), diag.Insert(p.OpcodeSpan(a.At).Start+len(op.Name), "."+a.Address.Space.String()))
	}
	return false
}

var isScalarAccess = ir.Does(isa.DoLoad, isa.DoStore, isa.DoAtomic, isa.DoReduce)

// origin follows an address back to the definition that gave it its space.
func origin(p *pass, o *ir.Operand) ir.DefID {
	def := o.Def
	for p.Spend(1) {
		var next ir.DefID
		switch at := p.Writer(def); {
		case p.Defs[def].Kind == ir.ByPhi:
			next = p.Arguments(def)[0]
		case at != ir.None && p.Opcode(at).Computes != isa.NoAction:
			for _, source := range p.Operands(at) {
				if source.IsRead() && p.ValueOfDef(source.Def).IsAddress() {
					next = source.Def
				}
			}
		}
		if next == ir.Undefined {
			break
		}
		def = next
	}
	return def
}

func noteOrigin(p *pass, r *diag.Finding, o *ir.Operand) {
	if at := p.Writer(origin(p, o)); at != ir.None {
		r.Note(p.Statement(at).Span(), "the address comes from here")
	}
}
