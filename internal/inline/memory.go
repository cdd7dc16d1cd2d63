package inline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	noMemoryClobber diag.Code = "asm-no-memory-clobber"
	addressSpace    diag.Code = "asm-address-space"
)

// A pointerUse is a C++ operand that serves as an address.
type pointerUse struct {
	expression string
	isWritten  bool // the memory behind it
}

func (a *analysis) checkMemory(instructions []instruction) {
	var first syntax.Node
	var pointers []pointerUse
	overwritten := map[int]bool{} // operands that no longer hold their C++ expression
	for i, in := range instructions {
		if i > 0 {
			for _, r := range instructions[i-1].writes {
				overwritten[r.operand] = true
			}
		}
		if in.Spelling.Op.Name == "cvta.to" && in.Spelling.Has("shared") && len(in.writes) > 0 {
			a.result.sharedOffset = a.statement.Operands[in.writes[0].operand].Expression.In(a.source)
		}
		if !in.Match.Effects.Has(isa.Load | isa.Store) {
			continue
		}
		isVisible := isVisibleToCPP(in)
		for address, want := range in.Operands() {
			if want == nil || want.Kind != isa.Address {
				continue
			}
			if isVisible && !first.Exists() {
				first = in.Opcode
			}
			base, ok := a.referenceOf(baseOf(address))
			if !ok || overwritten[base.operand] {
				continue
			}
			expression := a.statement.Operands[base.operand].Expression.In(a.source)
			a.checkAddressSpace(in, want, base, expression)
			if isVisible {
				pointers = append(pointers, pointerUse{expression, writesThrough(in, address)})
			}
		}
	}
	if !first.Exists() || a.clobbersMemory() || !a.statement.Closed {
		return
	}
	if i := slices.IndexFunc(instructions, isAcquiringWait); i >= 0 {
		a.offerClobber(a.report(diag.Warning, noMemoryClobber, a.sourceOf(instructions[i].Opcode),
			`without a "memory" clobber the compiler may move the reads that %s is to protect ahead of it`, clip(instructions[i].Opcode.Text(), 120)))
		return
	}
	a.reportMissingClobber(first, pointers)
}

var mbarrierWaits = isa.SetOf(isa.DoMbarrierTestWait, isa.DoMbarrierTestWaitParity, isa.DoMbarrierTryWait, isa.DoMbarrierTryWaitParity)

func isAcquiringWait(in instruction) bool {
	return mbarrierWaits.Has(in.Match.Action) && in.Match.Ordering.Acquires()
}

// offerClobber is certain for a warning. It only forbids the compiler some moves.
func (a *analysis) offerClobber(c *candidate) {
	s := a.statement
	if a.hasAlternatives || s.Colons > 3 || len(s.Clobbers) > 0 {
		return
	}
	c.fix(`Add the "memory" clobber`, diag.Insert(s.LastEnd, strings.Repeat(" :", 3-s.Colons)+` "memory"`))
	c.Fixes[0].Certain = c.Severity == diag.Warning && len(s.Operands) > 0
}

// isVisibleToCPP leaves out memory that C++ cannot change meanwhile, or cannot reach.
func isVisibleToCPP(in instruction) bool {
	isReadOnly := slices.ContainsFunc([]string{"nc", "const", "param", "param::entry", "param::func"}, in.Spelling.Has)
	name := in.Spelling.Op.Name
	return !isReadOnly && name != "ldu" && !strings.HasPrefix(name, "tcgen05")
}

// writesThrough takes the first address of a copy for its destination.
func writesThrough(in instruction, address syntax.Node) bool {
	return in.Match.Effects.Has(isa.Store) && in.statement.Child(syntax.Address) == address
}

func baseOf(address syntax.Node) syntax.Node {
	if location := address.First(); location.Kind() == syntax.Binary {
		return location.First()
	}
	return address.First()
}

func (a *analysis) reportMissingClobber(opcode syntax.Node, pointers []pointerUse) {
	name := clip(opcode.Text(), 120)
	c := a.report(diag.Hint, noMemoryClobber, a.sourceOf(opcode),
		`%s accesses memory, but without a "memory" clobber the compiler may move other accesses across it`, name)
	a.offerClobber(c)
	name, isVolatile := strings.Clone(name), a.isVolatile()
	c.confirm = func(around *surroundings, f *diag.Finding) bool {
		for _, pointer := range pointers {
			at, ok := around.conflictWith(pointer, isVolatile)
			if !ok {
				continue
			}
			f.Severity = diag.Warning
			f.Message = fmt.Sprintf(`%s and this function's C++ both access the memory at %s, and without a "memory" clobber the compiler may reorder them`,
				name, clip(cxx.OneLine(pointer.expression), 60))
			f.Notes = append(f.Notes, diag.Note{Span: syntax.Span(at), Message: "accessed here"})
			for i := range f.Fixes {
				f.Fixes[i].Certain = true
			}
			break
		}
		return true
	}
}

// conflictWith finds a C++ access that must keep its order with one of the statement. A barrier
// between the two does that for a volatile statement, since neither may cross it.
func (s statement) conflictWith(pointer pointerUse, isVolatile bool) (cxx.Span, bool) {
	for _, other := range s.Function.DereferencesOf(pointer.expression, s.Start) {
		if s.Start <= other.Start && other.Start < s.End || !pointer.isWritten && !other.Writes {
			continue
		}
		if !s.Function.MayExclude(s.Start, other.Start) && (!isVolatile || !s.Function.SynchronisesBetween(s.Start, other.Start)) {
			return other.Span, true
		}
	}
	return cxx.Span{}, false
}

// checkAddressSpace compares the space of an address with where its C++ expression comes from.
func (a *analysis) checkAddressSpace(in instruction, want *isa.Operand, base reference, expression string) {
	var wrong cxx.Address
	var c *candidate
	switch isShared := func(space string) bool { return strings.HasPrefix(space, "shared") }; {
	case len(want.Spaces) == 1 && isShared(want.Spaces[0]) && slices.ContainsFunc(in.Spelling.Words(), isShared):
		wrong = cxx.GenericPointer
		c = a.report(diag.Warning, addressSpace, base.source,
			"%s is a generic pointer, but %s takes an offset in shared memory: convert it with __cvta_generic_to_shared", a.describe(base.operand), clip(in.Opcode.Text(), 120))
		if operand := a.statement.Operands[base.operand]; a.constraint(base.operand).letter == 'l' && !operand.Output && !strings.Contains(expression, "(") {
			c.fix("Convert with __cvta_generic_to_shared",
				diag.Insert(operand.Expression.Start, "__cvta_generic_to_shared("), diag.Insert(operand.Expression.End, ")"))
		}
	case isGeneric(in):
		wrong = cxx.SharedOffset
		c = a.report(diag.Warning, addressSpace, base.source,
			"%s is an offset in shared memory, but %s has no .shared and takes a generic address", a.describe(base.operand), clip(in.Opcode.Text(), 120))
		if edits, ok := a.addingShared(in); ok {
			c.certainFix("Add .shared", edits...)
		}
	default:
		return
	}
	c.confirm = func(around *surroundings, _ *diag.Finding) bool {
		address := around.Function.AddressOf(expression, around.Start)
		if address == cxx.PointerParameter && !around.pointersHoldOffsets {
			address = cxx.GenericPointer
		}
		return address == wrong
	}
}

func (s statement) makesOffsetPointer() bool {
	return s.sharedOffset != "" && s.Function.IsPointer(s.sharedOffset, s.Start)
}

// isGeneric reports whether an instruction could name the shared space, and names none.
func isGeneric(in instruction) bool {
	isSpace := func(word string) bool {
		space, _, _ := strings.Cut(word, "::")
		return slices.Contains([]string{"shared", "global", "local", "const", "param"}, space)
	}
	return !slices.ContainsFunc(in.Spelling.Words(), isSpace) && len(isa.Lookup(in.Opcode.Text()+".shared").Matches) > 0
}

// addingShared puts .shared before the type, or the vector length, where it is usually written.
func (f *fragment) addingShared(in instruction) ([]syntax.Edit, bool) {
	at := in.Opcode.Span().End
	for _, m := range slices.Backward(in.Spelling.Modifiers) {
		if _, isType := isa.ParseType(m.Word); !isType && !slices.Contains([]string{"v2", "v4", "v8"}, m.Word) {
			break
		}
		at = in.Opcode.Span().Start + m.Offset
	}
	return f.toSourceEdits([]syntax.Edit{diag.Insert(at, ".shared")})
}
