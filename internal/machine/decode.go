package machine

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A loader builds a program.
type loader struct {
	*Program
	reader    *sem.Reader
	constants map[uint64]*register
	compiled  map[pureForm]eval.Func
	stretch   int

	// These are for the function that is being decoded.
	current *function
	slots   map[slotKey]slot
	labels  map[index.Symbol]int
}

func newLoader(p *Program) *loader {
	return &loader{Program: p, reader: sem.NewReader(p.Module),
		constants: map[uint64]*register{}, compiled: map[pureForm]eval.Func{}}
}

// function returns the function of a declaration, and has it decoded in its turn.
func (l *loader) function(declared sem.Function) *function {
	name := declared.Name()
	if defined, ok := l.Module.Function(name); ok {
		declared = defined
	}
	f := l.byName[declared.Name()]
	if f == nil {
		f = &function{Function: declared, program: l.Program, entry: -1, address: codeBase + uint64(len(l.functions))*codeStride}
		l.byName[declared.Name()] = f
		l.functions = append(l.functions, f)
	}
	l.byName[name] = f // it may be an alias
	return f
}

func (l *loader) decode(ctx context.Context, f *function) error {
	if !f.HasBody() {
		l.Communicates = true // it may print or allocate
		return nil
	}
	l.current, l.slots, l.labels = f, map[slotKey]slot{}, map[index.Symbol]int{}
	f.entry = len(l.Code)
	for parameter := range f.Parameters() {
		f.parameters = append(f.parameters, l.formal(parameter))
	}
	for result := range f.Results() {
		f.results = append(f.results, l.formal(result))
	}
	for statement, scope := range f.Statements() {
		if len(l.Code)%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch statement.Kind() {
		case syntax.Label:
			if label, ok := l.Module.Index.DeclaredAt(statement.Span().Start); ok {
				l.labels[label] = len(l.Code)
			}
		case syntax.Instruction:
			l.add(l.instruction(l.reader.InstructionIn(scope, statement)))
		}
	}
	l.add(&Instruction{Match: isa.Lookup("ret").Matches[0]})
	code := l.Code[f.entry:]
	for _, in := range code {
		l.link(in)
		l.chooseStep(in)
	}
	watchLateResults(l.Program, code)
	shareTemporaries(f, code)
	orderForConvergence(code)
	return nil
}

func (l *loader) add(in *Instruction) {
	in.PC, in.function = len(l.Code), l.current
	if in.Protocol == isa.BarrierProtocol || in.Action == isa.DoClusterWait || in.operand("done") != nil || !in.IsWritten() {
		l.stretch++
	}
	in.Stretch, l.Code = l.stretch, append(l.Code, in)
	l.Actions.Add(in.Action)
}

func (l *loader) instruction(view sem.Instruction) *Instruction {
	// OptiX programs call built-ins that they do not declare.
	callsUndeclared := view.Fits && view.Match.Action == isa.DoCall && view.Call().Callee.Kind() == sem.UndeclaredOperand
	if !view.Fits || view.HasUndeclared && !callsUndeclared || view.Statement.Broken() || view.IsGuarded() && !isPredicate(view.Guard().Name()) {
		panic(mistakeIn(view))
	}
	in := &Instruction{Match: view.Match, View: view, aligned: view.Match.Effects.Has(isa.Aligned)}
	if callsUndeclared {
		in.Unmodelled = "it calls " + view.Call().Callee.Text() + ", which has no body in this module"
	}
	if view.IsGuarded() {
		in.guard = l.operand(in, view.Guard())
	}
	in.operands = make([]*operand, 0, len(view.Layout)+1)
	for _, written := range view.Operands() {
		in.operands = append(in.operands, l.operand(in, written))
	}
	for _, carry := range [...]struct {
		effect isa.Effects
		want   *isa.Operand
	}{{isa.CarryIn, carryIn}, {isa.CarryOut, carryOut}} {
		if in.Effects.Has(carry.effect) {
			in.operands = append(in.operands, &operand{want: carry.want, slots: []slot{l.slot(slotKey{kind: carrySlot})}})
		}
	}
	if in.Ordering != isa.Weak && in.Effects.Has(isa.Load|isa.Store) && in.Protocol == isa.NoProtocol &&
		in.Action != isa.DoStoreAsync && (in.Space() == isa.Global || in.Space() == isa.Generic) {
		l.Communicates = true
	}
	return in
}

func isPredicate(name sem.Name) bool {
	return name.Type == isa.Pred && (name.Kind == sem.RegisterOperand || name.Kind == sem.SpecialOperand)
}

func mistakeIn(view sem.Instruction) *Limit {
	return limitAt(view.Statement.Span(), "this statement has a mistake")
}

var (
	carryIn  = &isa.Operand{Access: isa.Read, Type: isa.Pred}
	carryOut = &isa.Operand{Access: isa.Write, Type: isa.Pred}
)

// link resolves the labels of a branch.
func (l *loader) link(in *Instruction) {
	if !in.Effects.Has(isa.Branch) {
		return
	}
	label := in.View.At(in.View.NumOperands() - 1).Name().Symbol
	labels := []index.Symbol{label}
	if in.Action == isa.DoIndexedBranch {
		labels = slices.Collect(sem.Targets(label))
	}
	for _, label := range labels {
		pc, ok := l.labels[label]
		if !ok {
			panic(limitAt(in.Span(), "%s is not a label of this function", label.Name()))
		}
		in.Targets = append(in.Targets, pc)
	}
}

func (l *loader) chooseStep(in *Instruction) {
	if decode := decoders[in.Action]; decode != nil {
		in.step = decode(in)
	} else {
		in.step = l.pure(in)
	}
	if in.step == nil && in.Unmodelled == "" {
		in.Unmodelled = in.View.Name() + " is not modelled"
	}
	if in.Unmodelled != "" {
		in.step = (*Warp).passOver
		return
	}
	if readsClock(in) {
		in.step = withClock(in, in.step)
	}
	if in.sums != nil {
		in.step = withSums(in.sums, in.step)
	}
}

// passOver ends the run at an instruction that is not modelled. A guessed run
// goes on with unknown results, unless other threads might notice the instruction.
func (w *Warp) passOver(lanes Lanes) {
	in := w.in
	if w.run.Guess == nil || in.Protocol != isa.NoProtocol || in.Effects.Has(isa.Branch|isa.Call|isa.Exit) ||
		in.Effects.Has(isa.Store) && in.Space().Base() == isa.Shared {
		w.doubt("%s", in.Unmodelled)
	}
	w.spoil(in, lanes)
}
