package ir

import (
	"slices"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// registerRun is the registers from first up to the next run: a range, or a single one.
type registerRun struct {
	symbol index.Symbol
	first  RegisterID
	member int // the number of the first, if symbol is a range
}

// Label is a label in the code, or that of a .branchtargets.
type Label struct {
	Symbol  index.Symbol
	At      InstrID
	Used    bool
	targets []int32 // of a .branchtargets
}

// Special tells apart the special registers that the analyses follow.
type Special int32

// The special registers. Those that are not followed share the last two values.
const (
	TidX Special = iota
	TidY
	TidZ
	NtidX
	NtidY
	NtidZ
	CtaidX
	CtaidY
	CtaidZ
	LaneID
	OtherPerThread
	OtherPerBlock
)

var followedSpecials = [OtherPerThread]struct{ name, selector string }{
	{"%tid", "x"}, {"%tid", "y"}, {"%tid", "z"}, {"%ntid", "x"}, {"%ntid", "y"}, {"%ntid", "z"},
	{"%ctaid", "x"}, {"%ctaid", "y"}, {"%ctaid", "z"}, {"%laneid", ""},
}

// Reads reports whether f reads any of the special registers.
func (f *Func) Reads(specials ...Special) bool {
	return slices.ContainsFunc(specials, func(which Special) bool { return f.specials&(1<<which) != 0 })
}

// nameKey is a declaration, or one member of a range.
type nameKey struct {
	symbol index.Symbol
	member int
}

const wholeRange = -1

// knownRange lets the members of a range resolve without a lookup.
type knownRange struct {
	stem  sem.Stem
	count int
	first RegisterID
}

// maxKnownRanges keeps the search among them shorter than a lookup.
const maxKnownRanges = 12

// knownMember returns the register that a name stands for if it is in a known range, or else None.
func (l *lowering) knownMember(name string) RegisterID {
	stem, number := sem.SplitMember(name)
	for i := range l.ranges {
		if r := &l.ranges[i]; r.stem == stem && uint(number) < uint(r.count) && len(l.hidden) < maxKnownRanges && !slices.Contains(l.hidden, stem) {
			return r.first + RegisterID(number)
		}
	}
	return None
}

// hide notes a declaration that may hide members of a known range.
func (l *lowering) hide(name string) {
	if l.scope == l.body || len(l.hidden) == maxKnownRanges {
		return
	}
	if stem, _ := sem.SplitMember(name); !slices.Contains(l.hidden, stem) {
		l.hidden = append(l.hidden, stem)
	}
}

// resolve turns a bare name into an operand.
func (l *lowering) resolve(name sem.Operand, selector string) Operand {
	if register := l.knownMember(name.Text()); register != None {
		return Operand{Kind: RegisterOperand, id: int32(register)}
	}
	_, number, _ := index.SplitMember(name.Text())
	meaning := name.Name()
	symbol := meaning.Symbol
	switch {
	case meaning.Special != nil:
		return l.special(meaning.Special, name.Text(), selector)
	case symbol == (index.Symbol{}):
		l.f.Incomplete = true
		return Operand{}
	}
	count, isRange := symbol.Range()
	// Numbering a range that is far larger than the code would waste memory.
	if isRange && symbol.Space() == ".reg" {
		whole, ok := l.names[nameKey{symbol, wholeRange}]
		if !ok && l.f.NumRegisters+count <= l.size {
			whole, ok = l.declareRange(symbol, count), true
		}
		if ok {
			whole.id += int32(number)
			return whole
		}
	}
	if !isRange {
		number = 0
	}
	return l.operandOf(nameKey{symbol, number})
}

func (l *lowering) declareRange(symbol index.Symbol, count int) Operand {
	whole := l.addRegisters(nameKey{symbol, 0}, count)
	l.names[nameKey{symbol, wholeRange}] = whole
	if stem, number := sem.SplitMember(symbol.Name()); stem != 0 && number < 0 && symbol.Scope() == l.body && len(l.ranges) < maxKnownRanges {
		l.ranges = append(l.ranges, knownRange{stem, count, whole.Register()})
	}
	return whole
}

func (l *lowering) addRegisters(key nameKey, count int) Operand {
	f := l.f
	run := registerRun{key.symbol, RegisterID(f.NumRegisters), key.member}
	f.registers = append(f.registers, run)
	f.NumRegisters += count
	f.Incomplete = f.Incomplete || key.symbol.Broken()
	// A parameter comes with a value, and so may a register outside any function.
	if key.symbol.Kind() == index.Parameter || key.symbol.Scope().Kind() == index.ModuleScope {
		for i := range count {
			f.inputs = append(f.inputs, run.first+RegisterID(i))
		}
	}
	return Operand{Kind: RegisterOperand, id: int32(run.first)}
}

func (l *lowering) operandOf(key nameKey) Operand {
	o, ok := l.names[key]
	if ok {
		return o
	}
	f, symbol := l.f, key.symbol
	switch kind := symbol.Kind(); {
	case kind == index.Label || kind == index.BranchTargets:
		o = Operand{Kind: LabelOperand, id: int32(len(f.Labels))}
		f.Labels = append(f.Labels, Label{Symbol: symbol, At: None})
	case symbol.Space() == ".reg":
		o = l.addRegisters(key, 1)
	case spaceOf(symbol) != isa.Generic:
		o = Operand{Kind: VariableOperand, id: int32(len(f.Variables))}
		f.Variables = append(f.Variables, variableOf(symbol))
		f.Incomplete = f.Incomplete || symbol.Broken()
	}
	l.names[key] = o
	return o
}

func (l *lowering) special(register *isa.SpecialRegister, name, selector string) Operand {
	which := OtherPerBlock
	if i := slices.Index(followedSpecials[:], struct{ name, selector string }{name, selector}); i >= 0 {
		which = Special(i)
	} else if register.Effects.Has(isa.Divergent) {
		which = OtherPerThread
	}
	l.f.specials |= 1 << which
	return Operand{Kind: SpecialOperand, id: int32(which)}
}

func (f *Func) runOf(register RegisterID) registerRun {
	i, found := slices.BinarySearchFunc(f.registers, register, func(run registerRun, r RegisterID) int { return int(run.first - r) })
	if !found {
		i--
	}
	return f.registers[i]
}

// RegisterSymbol returns the declaration of a register, which may be a range or a return parameter.
func (f *Func) RegisterSymbol(register RegisterID) index.Symbol { return f.runOf(register).symbol }

// RegisterName returns a register as it is written.
func (f *Func) RegisterName(register RegisterID) string {
	run := f.runOf(register)
	if _, isRange := run.symbol.Range(); isRange {
		return run.symbol.Name() + strconv.Itoa(run.member+int(register-run.first))
	}
	return run.symbol.Name()
}
