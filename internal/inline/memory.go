package inline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	noMemoryClobber diag.Code = "asm-no-memory-clobber"
	addressSpace    diag.Code = "asm-address-space"
)

// A pointerUse is an operand that serves as an address.
type pointerUse struct {
	expression string
	isWritten  bool // the memory behind it
}

func (a *analysis) checkMemory(instructions []sem.Instruction) {
	var first syntax.Node
	var pointers []pointerUse
	overwritten := map[int]bool{} // operands that no longer hold their expression
	for _, in := range instructions {
		for _, address := range in.Operands() {
			if !in.Match.Effects.Has(isa.Load|isa.Store) || address.Want == nil || address.Want.Kind != isa.Address {
				continue
			}
			isVisible := isVisibleToHost(in)
			if isVisible && !first.Exists() {
				first = in.Opcode
			}
			base, ok := a.referenceAt(address.Base().Span())
			if !ok || overwritten[base.Operand] {
				continue
			}
			if a.checkAddressSpace(in, address.Want, base); isVisible { // The first address of a copy is its destination.
				pointers = append(pointers, pointerUse{a.Operands[base.Operand].Code, in.Match.Effects.Has(isa.Store) && in.FirstAddress().Node == address.Node})
			}
		}
		a.noteWrites(in, overwritten)
	}
	if !first.Exists() || a.NoClobber == nil {
		return
	}
	if i := slices.IndexFunc(instructions, isAcquiringWait); i >= 0 {
		a.offerClobber(a.report(diag.Warning, noMemoryClobber, a.sourceOf(instructions[i].Opcode),
			"%s the compiler may move the reads that %s is to protect ahead of it", a.NoClobber.Words, clip(instructions[i].Name(), 120)))
		return
	}
	a.reportMissingClobber(first, pointers)
}

func (a *analysis) noteWrites(in sem.Instruction, written map[int]bool) {
	for use := range in.Names() {
		r, ok := a.referenceAt(use.Span())
		if !ok || use.Access&isa.Write == 0 {
			continue
		}
		if written[r.Operand] = true; in.Match.Action == isa.DoFromGeneric && in.Match.Space().Base() == isa.Shared {
			a.result.sharedOffset = a.Operands[r.Operand].Code
		}
	}
}

var mbarrierWaits = isa.SetOf(isa.DoMbarrierTestWait, isa.DoMbarrierTestWaitParity, isa.DoMbarrierTryWait, isa.DoMbarrierTryWaitParity)

func isAcquiringWait(in sem.Instruction) bool {
	return mbarrierWaits.Has(in.Match.Action) && in.Match.Ordering.Acquires()
}

// offerClobber is certain for a warning. It only forbids the compiler some moves.
func (a *analysis) offerClobber(c *candidate) {
	if fix := a.NoClobber.Fix; !a.hasAlternatives {
		fix.Certain = fix.Certain && c.Severity == diag.Warning
		offer(c, fix)
	}
}

// isVisibleToHost leaves out memory that the host cannot change meanwhile, or cannot reach.
func isVisibleToHost(in sem.Instruction) bool {
	space := in.Match.Space().Base()
	return !in.Match.Is(isa.ReadOnly) && space != isa.Const && space != isa.Param && in.Match.Protocol != isa.Tcgen05Protocol
}

func (a *analysis) reportMissingClobber(opcode syntax.Node, pointers []pointerUse) {
	name, words, language, isVolatile := strings.Clone(clip(opcode.Text(), 120)), a.NoClobber.Words, a.Language, a.Volatile
	c := a.report(diag.Hint, noMemoryClobber, a.sourceOf(opcode), "%s accesses memory, but %s the compiler may move other accesses across it", name, words)
	a.offerClobber(c)
	c.inFunction = func(c *candidate, s, _ *site) bool {
		for _, pointer := range pointers {
			at, ok := s.Pointers.Conflict(s.Span, pointer.expression, pointer.isWritten, isVolatile)
			if !ok {
				continue
			}
			c.Severity = diag.Warning
			c.Message = fmt.Sprintf("%s and this function's %s both access the memory at %s, and %s the compiler may reorder them",
				name, language, clip(pointer.expression, 60), words)
			c.Note(host.Shift(at, -s.Start), "accessed here")
			for i := range c.Fixes {
				c.Fixes[i].Certain = true
			}
			break
		}
		return true
	}
}

// checkAddressSpace compares the space of an address with where its expression comes from.
func (a *analysis) checkAddressSpace(in sem.Instruction, want *isa.Operand, base reference) {
	var wrong host.Address
	var c *candidate
	operand := a.Operands[base.Operand]
	switch isShared := func(space isa.Space) bool { return space.Base() == isa.Shared }; {
	case a.ToShared == "":
		return
	case len(want.Spaces) == 1 && strings.HasPrefix(want.Spaces[0], "shared") && slices.ContainsFunc(in.Match.Spaces, isShared):
		wrong = host.GenericPointer
		c = a.report(diag.Warning, addressSpace, base.Source,
			"%s is a generic pointer, but %s takes an offset in shared memory: convert it with %s", a.describe(base.Operand), clip(in.Name(), 120), a.ToShared)
		if operand.Class == host.Bits64 && !operand.Output && !strings.Contains(operand.Code, "(") {
			c.Fix("Convert with "+a.ToShared, diag.Insert(operand.Expression.Start, a.ToShared+"("), diag.Insert(operand.Expression.End, ")"))
		}
	case isGeneric(in):
		wrong = host.SharedOffset
		c = a.report(diag.Warning, addressSpace, base.Source,
			"%s is an offset in shared memory, but %s has no .shared and takes a generic address", a.describe(base.Operand), clip(in.Name(), 120))
		if edits, ok := a.addingShared(in); ok {
			c.CertainFix("Add .shared", edits...)
		}
	default:
		return
	}
	c.inFunction = func(c *candidate, s, _ *site) bool {
		address := s.Pointers.AddressOf(operand.Code, s.Start)
		if address == host.PointerParameter {
			address = host.GenericPointer
			c.inFile = func(_ *diag.Finding, _ *site, file *fileScopes) bool { return !file.pointersHoldOffsets }
		}
		return address == wrong
	}
}

func (s *site) makesOffsetPointer() bool {
	return s.sharedOffset != "" && s.Pointers != nil && s.Pointers.IsPointer(s.sharedOffset, s.Start)
}

// isGeneric reports whether an instruction could name the shared space, and names none.
func isGeneric(in sem.Instruction) bool {
	return len(in.Match.Spaces) == 0 && len(isa.Lookup(in.Opcode.Text()+".shared").Matches) > 0
}

// addingShared puts .shared before the type, or the vector length, where it is usually written.
func (f *fragment) addingShared(in sem.Instruction) ([]syntax.Edit, bool) {
	at := in.Opcode.Span().End
	for _, m := range slices.Backward(in.Spelling.Modifiers) {
		if _, isType := isa.ParseType(m.Word); !isType && !slices.Contains([]string{"v2", "v4", "v8"}, m.Word) {
			break
		}
		at = in.Opcode.Span().Start + m.Offset
	}
	return f.toSourceEdits(diag.Insert(at, ".shared"))
}
