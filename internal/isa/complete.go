package isa

import (
	"slices"
	"strings"
)

// NextModifiers returns the words that can follow an opcode's text, such as "ld.global",
// and still end in an instruction that is legal on p. They include the further words of
// op names, so "mul" offers "lo". The order is the table's.
func NextModifiers(text string, p Platform) []string {
	var next []string
	s := splitSpelling(text)
	if s.Op != nil {
		written := s.Op.significant(s.Words())
		for _, word := range s.Op.Modifiers() {
			if !s.Op.mayRepeat(word) || !s.Has(word) {
				if s.Op.canFinish(append(written, word), p) {
					next = append(next, word)
				}
			}
		}
	}
	for _, name := range theTable().names {
		rest, continues := strings.CutPrefix(name, text+".")
		word, _, _ := strings.Cut(rest, ".")
		if continues && !slices.Contains(next, word) && LookupOp(name).ExistsOn(p) {
			next = append(next, word)
		}
	}
	return next
}

// CanFinish reports whether an opcode's text is legal on p, or can become so by further modifiers.
func CanFinish(text string, p Platform) bool {
	s := Lookup(text)
	if s.LegalOn(p) || s.Op != nil && s.Op.canFinish(s.Op.significant(s.Words()), p) {
		return true
	}
	return slices.ContainsFunc(theTable().names, func(name string) bool {
		return strings.HasPrefix(name, text+".") && LookupOp(name).ExistsOn(p)
	})
}

// ExistsOn reports whether some spelling of op is legal on p.
func (op *Op) ExistsOn(p Platform) bool { return op.canFinish(nil, p) }

// canFinish reports whether appending modifiers to these can give a spelling that is legal on p.
func (op *Op) canFinish(words []string, p Platform) bool {
	for _, form := range op.DocumentedForms() {
		if form.Gate().Allows(p) && form.fit(words, func(chosen []string) bool { return form.canFinish(chosen, p) }) != nil {
			return true
		}
	}
	return false
}

// A modifier can demand optional others, as .relaxed demands a scope, but never many.
// The limit on trials keeps a hopeless search short; no legal spelling needs that many.
const (
	maxDemanded = 3
	maxTrials   = 300
)

func (f *Form) canFinish(chosen []string, p Platform) bool {
	search := finishing{form: f, platform: p, chosen: chosen}
	for optional := range maxDemanded + 1 {
		if search.from(0, optional) {
			return true
		}
	}
	return false
}

// A finishing searches for words for the empty slots of a form.
type finishing struct {
	form     *Form
	platform Platform
	chosen   []string
	trials   int
}

// from fills the required slots from the i-th on, and exactly so many optional ones.
func (s *finishing) from(i, optional int) bool {
	if s.trials > maxTrials || s.doomed() {
		return false
	}
	for i < len(s.chosen) && s.chosen[i] != "" {
		i++
	}
	if i == len(s.chosen) {
		if optional != 0 {
			return false
		}
		s.trials++
		return s.form.choose(s.chosen).LegalOn(s.platform)
	}
	if s.form.Slots[i].Optional {
		if s.from(i+1, optional) {
			return true
		}
		if optional--; optional < 0 {
			return false
		}
	}
	return slices.ContainsFunc(s.form.Slots[i].Words, func(word string) bool {
		if s.form.firstSlotInOrder(s.chosen, word) > i {
			return false
		}
		s.chosen[i] = word
		defer func() { s.chosen[i] = "" }()
		return s.from(i+1, optional)
	})
}

// doomed reports whether the words so far meet a condition that no further word can lift.
func (s *finishing) doomed() bool {
	partial := Match{chosen: s.chosen}
	for _, c := range s.form.Op.conditions {
		if _, holds := c.test(&partial); holds && c.absent == nil {
			partial.Gate, partial.Objections = c.clauses.gate, c.clauses.objections
			if !partial.LegalOn(s.platform) {
				return true
			}
		}
	}
	return false
}
