package isa

import (
	"slices"
	"testing"
)

// Operands are read only when a row matches, so every choice of every slot is tried once.
func TestEveryRowMatchesItsOwnSpellings(t *testing.T) {
	for _, name := range OpNames() {
		op := LookupOp(name)
		for _, form := range op.Forms {
			for _, words := range spellingsOf(form) {
				text := join(name, words)
				s := Lookup(text)
				if !slices.ContainsFunc(slices.Concat(s.Matches, s.Refused), func(m *Match) bool { return m.Form == form }) {
					t.Errorf("%s: %s does not match its own row, %s", form.place, text, form)
				}
			}
		}
	}
}

func spellingsOf(form *Form) [][]string {
	plainest := make([]string, len(form.Slots))
	for i, slot := range form.Slots {
		if !slot.Optional {
			plainest[i] = slot.Words[0]
		}
	}
	all := [][]string{plainest}
	for i, slot := range form.Slots {
		for _, word := range slot.Words {
			words := slices.Clone(plainest)
			words[i] = word
			all = append(all, words)
		}
	}
	return all
}

func TestEverythingIsDescribed(t *testing.T) {
	for _, name := range OpNames() {
		op := LookupOp(name)
		if op.Doc == "" || op.Action == NoAction || op.Manual == "" || len(op.Forms) == 0 {
			t.Errorf("%s needs a doc line, a does line, a manual line and a row", name)
		}
		for _, word := range op.Modifiers() {
			if op.Meaning(word) == "" {
				t.Errorf("%s: no mod line explains .%s", name, word)
			}
		}
	}
}
