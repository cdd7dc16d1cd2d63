package flow

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// lowering turns the functions of one file into flat arrays, one after another.
// Each takes over the memory of the one before.
type lowering struct {
	ix        *index.Index
	opcodes   []*opcode
	spellings map[string][]int32 // by the number of operands: the index in opcodes, plus one

	f           *function
	size        int // of the function's text
	scope       index.Scope
	names       map[nameKey]operand
	ranges      []knownRange
	results     []registerID
	lastLabel   operand
	sourceFiles map[int64]bool // that a .loc has named
}

func newLowering(ix *index.Index) *lowering {
	return &lowering{ix: ix, spellings: map[string][]int32{}, names: map[nameKey]operand{}, sourceFiles: map[int64]bool{}, f: &function{}}
}

// Compilers write a little more than this, so that the arrays seldom grow.
const (
	bytesPerInstruction = 28
	bytesPerOperand     = 10
)

// lower returns nil for a prototype, and when ctx is cancelled.
func (l *lowering) lower(ctx context.Context, body index.Scope) *function {
	symbol, ok := body.Function()
	if !ok || !body.Brace().Exists() || ctx.Err() != nil {
		return nil
	}
	span, old := body.Span(), l.f
	l.size, l.scope, l.ranges, l.results = span.End-span.Start, body, l.ranges[:0], l.results[:0]
	clear(l.names)
	clear(l.sourceFiles)
	f := &function{
		budget: budget{ctx: ctx, allowed: math.MaxInt},
		ix:     l.ix, body: body, symbol: symbol, isKernel: symbol.Kind() == index.Kernel,
		incomplete:   body.Damaged() || body.Unclosed(),
		instructions: slices.Grow(old.instructions[:0], l.size/bytesPerInstruction),
		operandPool:  slices.Grow(old.operandPool[:0], l.size/bytesPerOperand),
		variables:    append(old.variables[:0], variable{}),
		defs:         old.defs[:0], values: old.values[:0],
	}
	l.f = f
	f.refill()
	for s := range body.Statements() {
		if !f.spend(1) {
			return nil
		}
		l.statement(s)
	}
	l.begin(span.End-1, l.opcodeFor("ret", 0))
	l.readResults()
	f.opcodes = l.opcodes
	f.declared = slices.DeleteFunc(f.declared, func(s index.Symbol) bool {
		_, used := l.names[nameKey{s, 0}]
		return used
	})
	f.allowed = stepsFor(len(f.instructions), l.size, l.ix.File().Len())
	f.refill()
	return f
}

func (l *lowering) statement(s syntax.Node) {
	if s.Broken() {
		l.f.incomplete = true
		return
	}
	switch s.Kind() {
	case syntax.Instruction:
		l.instruction(s)
	case syntax.Label:
		l.label(s)
	case syntax.Function:
		l.header(s)
	case syntax.Variable:
		l.variable(s)
	case syntax.Directive:
		l.directive(s)
	case syntax.BlockOpen:
		l.f.incomplete = l.f.incomplete || l.ix.Fault(s) != index.Paired
		l.scope = l.ix.ScopeAt(s.Span().End)
	case syntax.BlockClose:
		l.f.incomplete = l.f.incomplete || l.ix.Fault(s) != index.Paired
		if l.scope != l.f.body {
			l.scope, _ = l.scope.Parent()
		}
	default:
		l.f.incomplete = true
	}
}

// header makes a register of each return parameter, so that a missing return value is an unset read.
func (l *lowering) header(s syntax.Node) {
	for result := range s.Child(syntax.Results).Children() {
		symbol, ok := l.ix.DeclaredAt(result.Child(syntax.Declarator).Span().Start)
		if !ok {
			continue
		}
		switch o := l.operandOf(nameKey{symbol, 0}); o.kind {
		case registerOperand:
			l.results = append(l.results, o.register())
		case variableOperand:
			register := registerID(l.addRegisters(nameKey{symbol, 0}, 1).id)
			l.f.variables[o.id].result = register
			l.results = append(l.results, register)
		default:
		}
	}
}

func (l *lowering) variable(s syntax.Node) {
	for declarator := range s.Children() {
		if declarator.Kind() == syntax.Declarator && !declarator.Child(syntax.Count).Exists() {
			if symbol, ok := l.scope.Declared(declarator.First().Text()); ok {
				l.f.declared = append(l.f.declared, symbol)
			}
		}
	}
}

func (l *lowering) label(s syntax.Node) {
	symbol, ok := l.scope.Declared(s.First().Text())
	if l.lastLabel = (operand{}); !ok {
		return
	}
	if l.lastLabel = l.operandOf(nameKey{symbol, 0}); l.lastLabel.kind == labelOperand {
		target := &l.f.labels[l.lastLabel.id]
		l.f.incomplete = l.f.incomplete || target.at != none
		target.at = instrID(len(l.f.instructions))
	}
}

func (l *lowering) directive(s syntax.Node) {
	switch s.Keyword() {
	case ".loc":
		l.location(s)
	case ".branchtargets":
		if list := l.lastLabel; list.kind == labelOperand {
			targets := l.branchTargets(s)
			l.f.labels[list.id].targets = targets
		}
	}
}

func (l *lowering) branchTargets(s syntax.Node) (targets []int32) {
	found := func(name string) bool {
		symbol, ok := l.scope.Lookup(name, s.Span().Start)
		if ok = ok && symbol.Kind() == index.Label; ok {
			id := l.operandOf(nameKey{symbol, 0}).id
			l.f.labels[id].used = true
			targets = append(targets, id)
		}
		l.f.incomplete = l.f.incomplete || !ok
		return ok
	}
	for name := range s.Children() {
		if name.Kind() != syntax.Name {
			continue
		}
		if name.Next().Kind() != syntax.Count {
			found(name.Text())
			continue
		}
		count, _ := integerOf(name.Next().First())
		for i := int64(0); i < count && found(name.Text()+strconv.FormatInt(i, 10)); {
			i++
		}
	}
	return targets
}

// maxOperands is more than any form takes, and less than the slots with a meaning of their own.
const maxOperands = 32

func (l *lowering) opcodeFor(text string, numOperands int) int32 {
	numOperands = min(numOperands, maxOperands)
	byCount := l.spellings[text]
	if numOperands >= len(byCount) {
		byCount = append(byCount, make([]int32, numOperands+1-len(byCount))...)
		l.spellings[text] = byCount
	}
	if byCount[numOperands] == 0 {
		l.opcodes = append(l.opcodes, newOpcode(text, numOperands))
		byCount[numOperands] = int32(len(l.opcodes))
	}
	return byCount[numOperands] - 1
}

func (l *lowering) begin(start int, opcode int32) *opcode {
	f, op := l.f, l.opcodes[opcode]
	f.instructions = append(f.instructions, instruction{start: uint32(start), first: int32(len(f.operandPool)), opcode: opcode})
	f.roles |= 1 << op.role
	return op
}

func (l *lowering) instruction(s syntax.Node) {
	var guard syntax.Node
	word := s.First()
	if word.Kind() == syntax.Guard {
		guard, word = word, word.Next()
	}
	count := 0
	for n := word.Next(); n.Exists(); n = n.Next() {
		count++
	}
	op := l.begin(s.Span().Start, l.opcodeFor(word.Text(), count))
	if guard.Exists() {
		l.guard(guard)
	}
	if op.match == nil {
		l.f.incomplete = true
		return
	}
	slot := uint8(0)
	for n := word.Next(); n.Exists(); n, slot = n.Next(), slot+1 {
		access := op.layout[slot].Access
		if op.role == call { // Only a list before the callee holds results.
			if access = isa.Read; slot == 0 && n.Kind() == syntax.List {
				access = isa.Write
			}
		}
		if access&isa.Read != 0 {
			l.operand(n, slot, 0)
		}
		if access&isa.Write != 0 {
			l.operand(n, slot, written)
		}
	}
	switch {
	case op.role == leave:
		l.readResults()
	case len(l.results) > 0:
		l.writeResults()
	}
}

func (l *lowering) guard(guard syntax.Node) {
	o := l.resolve(guard.First(), "")
	if o.slot = guardSlot; guard.Operator() == "!" {
		o.flags = negated
	}
	l.f.operandPool = append(l.f.operandPool, o)
}

func (l *lowering) readResults() {
	for _, register := range l.results {
		l.f.operandPool = append(l.f.operandPool, operand{kind: registerOperand, id: int32(register), slot: resultSlot})
	}
}

// writeResults counts any mention of a return parameter as its write: it is a
// store to it, or takes its address for one.
func (l *lowering) writeResults() {
	f := l.f
	for _, o := range f.operandPool[f.instructions[len(f.instructions)-1].first:] {
		if o.kind == variableOperand && f.variables[o.id].result != none {
			result := operand{kind: registerOperand, id: int32(f.variables[o.id].result), flags: written | partial, slot: resultSlot}
			f.operandPool = append(f.operandPool, result)
		}
	}
}
