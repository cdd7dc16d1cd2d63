package flow

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// registerRun is the registers from first up to the next run: a range, or a single one.
type registerRun struct {
	symbol index.Symbol
	first  registerID
	member int // the number of the first, if symbol is a range
}

type label struct {
	symbol  index.Symbol
	at      instrID
	used    bool
	targets []int32 // of a .branchtargets
}

// special tells apart the special registers that the analyses follow.
type special int32

const (
	tidX special = iota
	tidY
	tidZ
	ntidX
	ntidY
	ntidZ
	ctaidX
	ctaidY
	ctaidZ
	laneID
	otherPerThread
	otherPerBlock
)

type specialSet uint16

func (s specialSet) has(which special) bool { return s&(1<<which) != 0 }

var followedSpecials = map[string]special{
	"%tid.x": tidX, "%tid.y": tidY, "%tid.z": tidZ, "%ntid.x": ntidX, "%ntid.y": ntidY, "%ntid.z": ntidZ,
	"%ctaid.x": ctaidX, "%ctaid.y": ctaidY, "%ctaid.z": ctaidZ, "%laneid": laneID,
}

// nameKey is a declaration, or one member of a range.
type nameKey struct {
	symbol index.Symbol
	member int
}

const wholeRange = -1

// knownRange lets the members of a range resolve without a lookup.
type knownRange struct {
	stem  string
	count int
	first registerID
}

// maxKnownRanges keeps the search among them shorter than a lookup.
const maxKnownRanges = 12

// resolve turns a name into an operand. If selected is not empty, it is the name with its selector.
func (l *lowering) resolve(name syntax.Node, selected string) operand {
	text := name.Text()
	stem, number, isMember := index.SplitMember(text)
	if isMember && l.scope == l.f.body {
		for i := range l.ranges {
			if r := &l.ranges[i]; r.stem == stem && number < r.count {
				return operand{kind: registerOperand, id: int32(r.first) + int32(number)}
			}
		}
	}
	symbol, ok := l.scope.Lookup(text, name.Span().Start)
	if !ok {
		return l.resolveSpecial(text, cmp.Or(selected, text))
	}
	count, isRange := symbol.Range()
	// Numbering a range that is far larger than the code would waste memory.
	if isRange && symbol.Space() == ".reg" {
		whole, ok := l.names[nameKey{symbol, wholeRange}]
		if !ok && l.f.numRegisters+count <= l.size {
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

func (l *lowering) declareRange(symbol index.Symbol, count int) operand {
	whole := l.addRegisters(nameKey{symbol, 0}, count)
	l.names[nameKey{symbol, wholeRange}] = whole
	if symbol.Scope() == l.f.body && len(l.ranges) < maxKnownRanges {
		l.ranges = append(l.ranges, knownRange{symbol.Name(), count, whole.register()})
	}
	return whole
}

func (l *lowering) addRegisters(key nameKey, count int) operand {
	f := l.f
	run := registerRun{key.symbol, registerID(f.numRegisters), key.member}
	f.registers = append(f.registers, run)
	f.numRegisters += count
	f.incomplete = f.incomplete || key.symbol.Broken()
	// A parameter comes with a value, and so may a register outside any function.
	if key.symbol.Kind() == index.Parameter || key.symbol.Scope().Kind() == index.ModuleScope {
		for i := range count {
			f.inputs = append(f.inputs, run.first+registerID(i))
		}
	}
	return operand{kind: registerOperand, id: int32(run.first)}
}

func (l *lowering) operandOf(key nameKey) operand {
	o, ok := l.names[key]
	if ok {
		return o
	}
	f, symbol := l.f, key.symbol
	switch kind := symbol.Kind(); {
	case kind == index.Label || kind == index.BranchTargets:
		o = operand{kind: labelOperand, id: int32(len(f.labels))}
		f.labels = append(f.labels, label{symbol: symbol, at: none})
	case symbol.Space() == ".reg":
		o = l.addRegisters(key, 1)
	case parseSpace(symbol.Space()) != generic:
		o = operand{kind: variableOperand, id: int32(len(f.variables))}
		f.variables = append(f.variables, describeVariable(symbol))
		f.incomplete = f.incomplete || symbol.Broken()
	}
	l.names[key] = o
	return o
}

func (l *lowering) resolveSpecial(name, selected string) operand {
	which, ok := followedSpecials[selected]
	if !ok {
		register := isa.LookupSpecial(name)
		if register == nil {
			l.f.incomplete = true
			return operand{}
		}
		if which = otherPerBlock; register.Effects.Has(isa.Divergent) {
			which = otherPerThread
		}
	}
	l.f.specials |= 1 << which
	return operand{kind: specialOperand, id: int32(which)}
}

func (f *function) runOf(register registerID) registerRun {
	i, found := slices.BinarySearchFunc(f.registers, register, func(run registerRun, r registerID) int { return int(run.first - r) })
	if !found {
		i--
	}
	return f.registers[i]
}

func (f *function) registerName(register registerID) string {
	run := f.runOf(register)
	if _, isRange := run.symbol.Range(); isRange {
		return run.symbol.Name() + strconv.Itoa(run.member+int(register-run.first))
	}
	return run.symbol.Name()
}
