package sem

import "github.com/ptx-lsp/ptx-lsp/index"

// knownRanges remembers ranges such as %r<100>, since nearly every operand is a member of one.
// A range is in force only where nothing can hide its members.
type knownRanges struct {
	all   [16]knownRange
	scope index.Scope
	from  int // no range that is in force is declared later

	// percentScope is the scope around, if this is a block that declares no name with a %, as is usual in inline asm.
	percentScope index.Scope
}

type knownRange struct {
	stem     Stem
	inForce  int // its count, or 0
	count    int
	from     int // the offset of its declaration
	declarer index.Scope
	percent  bool
	Name
}

// of returns the place for a range. The usual stems do not share one.
func (k *knownRanges) of(stem Stem) *knownRange { return &k.all[(stem+stem>>8*2)%Stem(len(k.all))] }

func (r *knownRange) has(stem Stem, number int) bool {
	return r.stem == stem && uint(number) < uint(r.inForce)
}

// enter moves to an offset in a scope.
func (k *knownRanges) enter(scope index.Scope, offset int) {
	if scope != k.scope || offset < k.from {
		k.move(scope, offset)
	}
}

func (k *knownRanges) move(scope index.Scope, offset int) {
	k.scope, k.percentScope, k.from = scope, scope, 0
	if scope.Kind() == index.BlockScope && !declaresPercent(scope) {
		k.percentScope, _ = scope.Parent()
	}
	for i := range k.all {
		if r := &k.all[i]; r.count > 0 {
			if r.inForce = 0; r.from <= offset {
				k.admit(r)
			}
		}
	}
}

func declaresPercent(scope index.Scope) bool {
	for range scope.SymbolsWithPrefix("%") {
		return true
	}
	return false
}

func (k *knownRanges) admit(r *knownRange) {
	if r.declarer == k.scope || r.percent && r.declarer == k.percentScope {
		r.inForce, k.from = r.count, max(k.from, r.from)
	}
}

// remember takes a register that has been looked up in the present scope.
func (k *knownRanges) remember(stem Stem, m *Name) {
	if count, isRange := m.Symbol.Range(); isRange {
		r := k.of(stem)
		*r = knownRange{stem, 0, count, m.Symbol.Span().Start, m.Symbol.Scope(), m.Symbol.Name()[0] == '%', *m}
		k.admit(r)
	}
}
