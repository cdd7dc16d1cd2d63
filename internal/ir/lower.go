package ir

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Lower lowers the function whose scope is body. It returns nil for a prototype, and when ctx is cancelled.
func Lower(ctx context.Context, m *sem.Module, body index.Scope) *Func {
	return newLowering(m).lower(ctx, body)
}

// LowerEach lowers functions in parallel, leaving out prototypes. Each is valid only until use returns.
func LowerEach(ctx context.Context, m *sem.Module, bodies []index.Scope, use func(i int, f *Func)) {
	workspaces := sync.Pool{New: func() any { return newLowering(m) }}
	parallel.For(len(bodies), func(i int) {
		l := workspaces.Get().(*lowering)
		defer workspaces.Put(l)
		if f := l.lower(ctx, bodies[i]); f != nil {
			use(i, f)
		}
	})
}

// lowering turns the functions of one file into flat arrays, one after another.
// Each takes over the memory of the one before.
type lowering struct {
	module  *sem.Module
	reader  *sem.Reader
	opcodes []*Opcode
	byMatch map[*isa.Match][]int32 // positions in opcodes

	f           *Func
	body, scope index.Scope
	size        int // of the function's text
	names       map[nameKey]Operand
	ranges      []knownRange
	hidden      []sem.Stem // the stems of what inner blocks have declared since the last statement of the body
	results     []RegisterID
	sourceFiles map[int64]bool // that a .loc has named
}

func newLowering(m *sem.Module) *lowering {
	return &lowering{
		module: m, reader: sem.NewReader(m), f: &Func{},
		byMatch: map[*isa.Match][]int32{}, names: map[nameKey]Operand{}, sourceFiles: map[int64]bool{},
	}
}

// Compilers write a little more than this, so that the arrays seldom grow.
const (
	bytesPerInstruction = 28
	bytesPerOperand     = 10
)

func (l *lowering) lower(ctx context.Context, body index.Scope) *Func {
	symbol, ok := body.Function()
	if !ok || !body.Brace().Exists() || ctx.Err() != nil {
		return nil
	}
	span, old := body.Span(), l.f
	l.size, l.body, l.scope, l.ranges, l.results = span.End-span.Start, body, body, l.ranges[:0], l.results[:0]
	l.hidden = l.hidden[:0]
	clear(l.names)
	clear(l.sourceFiles)
	f := &Func{
		Budget: Budget{ctx: ctx},
		Module: l.module, Source: l.module.FunctionOf(symbol), IsKernel: symbol.Kind() == index.Kernel,
		Incomplete: body.Damaged() || body.Unclosed(),
		instrs:     emptied(old.instrs, l.size/bytesPerInstruction),
		operands:   emptied(old.operands, l.size/bytesPerOperand),
		Variables:  append(old.Variables[:0], Variable{}),
		ownOpcodes: old.ownOpcodes[:0], Defs: old.Defs[:0], Blocks: old.Blocks[:0], Labels: old.Labels[:0], registers: old.registers[:0],
	}
	l.f = f
	f.Allow(math.MaxInt)
	for s := range body.Statements() {
		if !f.Spend(1) {
			return nil
		}
		l.statement(s)
	}
	ret := isa.Lookup("ret")
	l.begin(span.End-1, ret, ret.Matches[0], nil)
	l.readResults()
	f.opcodes = l.opcodes
	f.Unused = slices.DeleteFunc(f.Unused, func(s index.Symbol) bool {
		_, used := l.names[nameKey{s, 0}]
		return used
	})
	f.Allow(stepsFor(len(f.instrs), l.size, f.File().Len()))
	return f
}

func (l *lowering) statement(s syntax.Node) {
	if s.Broken() {
		l.f.Incomplete = true
		return
	}
	switch ix := l.module.Index; s.Kind() {
	case syntax.Instruction:
		l.instruction(s)
	case syntax.Label:
		l.label(s)
	case syntax.Function:
		l.header()
	case syntax.Variable:
		l.declaration(sem.Declaration{Node: s})
	case syntax.Directive:
		if s.Keyword() == ".loc" {
			l.location(sem.Directive{Node: s})
		}
	case syntax.BlockOpen:
		l.f.Incomplete = l.f.Incomplete || ix.Fault(s) != index.Paired
		l.scope = ix.ScopeAt(s.Span().End)
	case syntax.BlockClose:
		l.f.Incomplete = l.f.Incomplete || ix.Fault(s) != index.Paired
		if l.scope != l.body {
			l.scope, _ = l.scope.Parent()
		}
		if l.scope == l.body {
			l.hidden = l.hidden[:0]
		}
	default:
		l.f.Incomplete = true
	}
}

// header makes a register of each return parameter, so that a missing return value is an unset read.
func (l *lowering) header() {
	for result := range l.f.Source.Results() {
		key := nameKey{result.Symbol, 0}
		switch o := l.operandOf(key); o.Kind {
		case RegisterOperand:
			l.results = append(l.results, o.Register())
		case VariableOperand:
			register := RegisterID(l.addRegisters(key, 1).id)
			l.f.Variables[o.id].result = register
			l.results = append(l.results, register)
		default:
		}
	}
}

func (l *lowering) declaration(d sem.Declaration) {
	for v := range d.Variables() {
		l.hide(v.Name().Text())
		if symbol, ok := l.scope.Declared(v.Name().Text()); ok && !v.Count().Exists() {
			l.f.Unused = append(l.f.Unused, symbol)
		}
	}
}

// FileReference is the number of a source file in a .loc.
type FileReference struct {
	Number int64
	Span   syntax.Span
}

func (l *lowering) location(loc sem.Directive) {
	if file := loc.Integer(0); !l.sourceFiles[file] {
		if l.sourceFiles[file] = true; !l.module.Index.SourceFile(file).Exists() {
			l.f.UnknownFiles = append(l.f.UnknownFiles, FileReference{file, loc.Argument(0).Span()})
		}
	}
}

func (l *lowering) label(s syntax.Node) {
	symbol, ok := l.scope.Declared(s.Child(syntax.Name).Text())
	if !ok {
		return
	}
	l.hide(symbol.Name())
	o := l.operandOf(nameKey{symbol, 0})
	if o.Kind != LabelOperand {
		return
	}
	if l.f.Labels[o.id].At != None {
		l.f.Incomplete = true
		return
	}
	l.f.Labels[o.id].At = InstrID(len(l.f.instrs))
	if symbol.Kind() == index.BranchTargets {
		targets := l.branchTargets(symbol)
		l.f.Labels[o.id].targets = targets
	}
}

func (l *lowering) branchTargets(list index.Symbol) (targets []int32) {
	for symbol := range sem.Targets(list) {
		if symbol.Kind() != index.Label {
			break
		}
		id := l.operandOf(nameKey{symbol, 0}).id
		l.f.Labels[id].Used = true
		targets = append(targets, id)
	}
	var written int64
	for _, count := range sem.DirectiveOf(list).Targets() {
		if n, isRange := l.reader.Operand(l.scope, count).Integer(); isRange {
			written += n
		} else {
			written++
		}
	}
	l.f.Incomplete = l.f.Incomplete || written != int64(len(targets))
	return targets
}

// begin adds an instruction without its operands.
func (l *lowering) begin(start int, spelling *isa.Spelling, match *isa.Match, layout []*isa.Operand) *Opcode {
	f, id := l.f, l.opcodeFor(spelling, match, layout)
	f.instrs = append(f.instrs, instr{start: uint32(start), first: int32(len(f.operands)), opcode: id})
	op := l.opcodes[id]
	if op.lastUser != f {
		op.lastUser, f.ownOpcodes = f, append(f.ownOpcodes, op)
	}
	return op
}

func (l *lowering) opcodeFor(spelling *isa.Spelling, match *isa.Match, layout []*isa.Operand) int32 {
	for _, id := range l.byMatch[match] {
		if op := l.opcodes[id]; op.Spelling.Op == spelling.Op && slices.Equal(op.Layout, layout) {
			return id
		}
	}
	id := int32(len(l.opcodes))
	l.opcodes, l.byMatch[match] = append(l.opcodes, newOpcode(spelling, match, layout)), append(l.byMatch[match], id)
	return id
}

// instruction lowers one with operands of a wrong type too: its nearest form reads and writes the same ones.
func (l *lowering) instruction(s syntax.Node) {
	var in sem.Instruction
	if !l.reader.Skim(&in, l.scope, s) {
		in.Match, in.Layout, l.f.Incomplete = nil, nil, true
	}
	op := l.begin(s.Span().Start, in.Spelling, in.Match, in.Layout)
	if in.IsGuarded() {
		l.guard(in.Guard())
	}
	switch {
	case in.Match == nil:
		return
	case op.Action == isa.DoCall:
		l.call(&in)
	default:
		l.operands(&in)
	}
	switch {
	case op.Action == isa.DoReturn:
		l.readResults()
	case len(l.results) > 0:
		l.writeResults()
	}
}

// call does not go by the layout: the operands are all optional, so their number does not tell them apart.
func (l *lowering) call(in *sem.Instruction) {
	call := in.Call()
	for slot, o := range in.Operands() {
		var flags Flags
		if o.Node == call.Results.Node {
			flags = Written
		}
		l.operand(o, uint8(slot), flags)
	}
	if name := call.Callee.Name(); name.Kind == sem.FunctionOperand && l.module.FunctionOf(name.Symbol).Directive(".noreturn").Exists() {
		if l.f.noReturn == nil {
			l.f.noReturn = map[InstrID]bool{}
		}
		l.f.noReturn[InstrID(len(l.f.instrs)-1)] = true
	}
}

func (l *lowering) readResults() {
	for _, register := range l.results {
		l.add(Operand{Kind: RegisterOperand, id: int32(register)}, ResultSlot, 0)
	}
}

// writeResults counts any mention of a return parameter as its write: it is a
// store to it, or takes its address for one.
func (l *lowering) writeResults() {
	f := l.f
	for _, o := range f.operands[f.instrs[len(f.instrs)-1].first:] {
		if o.Kind == VariableOperand && f.Variables[o.id].result != None {
			l.add(Operand{Kind: RegisterOperand, id: int32(f.Variables[o.id].result)}, ResultSlot, Written|Partial)
		}
	}
}
