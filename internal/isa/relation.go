package isa

// A Relation is the set of outcomes for which a comparison is true.
type Relation uint8

// The ways in which two values can compare.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered
)

var (
	relationsByName = map[string]Relation{
		"eq": Equal, "ne": Less | Greater, "lt": Less, "le": Less | Equal, "gt": Greater, "ge": Greater | Equal,
		"equ": Unordered | Equal, "neu": Unordered | Less | Greater, "ltu": Unordered | Less,
		"leu": Unordered | Less | Equal, "gtu": Unordered | Greater, "geu": Unordered | Greater | Equal,
		"num": Less | Equal | Greater, "nan": Unordered,
	}
	unsignedRelationsByName = map[string]Relation{"lo": Less, "ls": Less | Equal, "hi": Greater, "hs": Greater | Equal}
	combinationsByName      = map[string]Action{"and": DoAnd, "or": DoOr, "xor": DoXor}
)

// A Comparison is what the modifiers of set, setp or vset ask for.
type Comparison struct {
	Relation Relation
	Unsigned bool   // whatever the type: .lo, .ls, .hi and .hs
	Combine  Action // DoAnd, DoOr or DoXor, if the outcome is joined with a predicate
}

// Comparison is for a match that compares.
func (m *Match) Comparison() (c Comparison) {
	for _, word := range m.chosen {
		c.Relation |= relationsByName[word] | unsignedRelationsByName[word]
		c.Unsigned = c.Unsigned || unsignedRelationsByName[word] != 0
		c.Combine = max(c.Combine, combinationsByName[word])
	}
	return c
}
