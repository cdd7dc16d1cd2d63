package flow

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const (
	wrongAddressSpace     diag.Code = "wrong-address-space"
	sharedKernelParameter diag.Code = "shared-kernel-parameter"
)

func (f *function) checkParameters() {
	if !f.isKernel {
		return
	}
	for symbol := range f.body.Symbols() {
		if symbol.Kind() != index.Parameter {
			break
		}
		if word := pointee(symbol, ".shared"); word.Exists() {
			f.warn(sharedKernelParameter, word.Span(),
				"a CUDA launch cannot pass a pointer into .shared, and the driver is reported to refuse the whole module for it")
		}
	}
}

// hasWindow reports whether an offset in s differs from the generic address of the same byte.
// A generic address outside the windows is a global one as it stands.
func (s space) hasWindow() bool { return s == shared || s == local || s == constant }

func offsetIn(s space) value { return value{facets: facets{space: s}} }

// describeAddress words what kind of address v is.
func describeAddress(v value) string {
	switch {
	case v.space == global:
		return "an address in .global"
	case v.is(isGeneric):
		return fmt.Sprintf("a generic address of .%s memory", v.space)
	default:
		return fmt.Sprintf("an offset in .%s", v.space)
	}
}

// fits reports whether v may stand where an address in s is expected. A function
// with isspacep may have tested for the space that it names.
func (f *function) fits(v value, s space) bool {
	switch {
	case v.space == generic, v.space == param, s == param:
		return true
	case s == generic:
		return v.is(isGeneric) || !v.space.hasWindow()
	case v.space != s:
		return f.has(testSpace)
	default:
		return !v.is(isGeneric) || !s.hasWindow()
	}
}

func (f *function) checkConversions() {
	for at := range f.each(setOf(toGeneric, fromGeneric)) {
		op, source := f.opcode(at), f.operand(at, 1)
		v, expected := f.valueOf(source), op.space
		if source.kind != registerOperand {
			continue
		}
		if op.role == fromGeneric {
			expected = generic
		}
		wrongWindow := op.role == fromGeneric && !f.fits(offsetIn(v.space), op.space)
		if !wrongWindow && f.fits(v, expected) {
			continue
		}
		name := f.registerName(source.register())
		problem := "so the result points nowhere in ." + op.space.String()
		if v.space == op.space {
			problem = "and converting it a second time gives a wrong address"
		}
		r := f.warn(wrongAddressSpace, f.operandSpan(at, source), "%s holds %s, %s", name, describeAddress(v), problem)
		f.noteOrigin(r, source)
	}
}

// checkSpace reports whether an access's address is of the kind that it expects.
func (f *function) checkSpace(a access) bool {
	// ptxas converts the address of a variable that is named in place.
	if a.operand.kind != registerOperand || f.fits(a.address, a.space) {
		return true
	}
	// Triton gives tcgen05.commit an offset with no state space: it has no other memory to confuse it with.
	if f.opcode(a.at).name == "tcgen05.commit" && a.address.space == shared {
		return true
	}
	if !f.first(wrongAddressSpace, f.origin(a.operand)) {
		return false
	}
	expected := "a generic address"
	if a.space != generic {
		expected = describeAddress(offsetIn(a.space))
	}
	op := f.opcode(a.at)
	r := f.warn(wrongAddressSpace, f.operandSpan(a.at, a.operand), "%s holds %s, but %s takes it as %s, so it may touch other memory or fault",
		f.registerName(a.operand.register()), describeAddress(a.address), op.name, expected)
	f.noteOrigin(r, a.operand)
	plain := (op.name == "ld" || op.name == "st") && !op.strong && op.wordWith("L") == "" || op.role == atomic && a.address.space == shared
	if a.space == generic && plain && (a.reads || a.address.space != constant) {
		r.fix(fmt.Sprintf("Use %s.%s", op.name, a.address.space), diag.Insert(f.opcodeSpan(a.at).Start+len(op.name), "."+a.address.space.String()))
	}
	return false
}

// origin follows an address back to the definition that gave it its space.
func (f *function) origin(o *operand) defID {
	def := o.def
	for f.spend(1) {
		var next defID
		switch at := f.writer(def); {
		case f.defs[def].kind == byPhi:
			next = f.arguments(def)[0]
		case at != none && f.role(at).computes():
			for _, source := range f.operands(at) {
				if source.isRead() && f.values[source.def].isAddress() {
					next = source.def
				}
			}
		}
		if next == undefined {
			break
		}
		def = next
	}
	return def
}

func (f *function) noteOrigin(r report, o *operand) {
	if at := f.writer(f.origin(o)); at != none {
		r.note(f.statement(at).Span(), "the address comes from here")
	}
}
