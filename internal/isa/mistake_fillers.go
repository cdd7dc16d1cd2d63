package isa

import (
	"slices"
	"strings"
)

// fillers returns the words that make a legal spelling when inserted at the given place.
func (d *diagnosis) fillers(words []string, at int) []string {
	var candidates []string
	for _, op := range d.siblings {
		name := strings.Split(op.Name, ".")
		if at < len(name) && slices.Equal(name[:at], words[:at]) {
			candidates = append(candidates, name[at])
		}
	}
	if s := splitSpelling(strings.Join(words, ".")); s.Op != nil {
		candidates = append(candidates, s.Op.openWords(s.Words())...)
	}
	var fillers []string
	tried := map[string]bool{}
	for _, word := range candidates {
		if !tried[word] && d.isLegal(slices.Insert(slices.Clone(words), at, word)) {
			fillers = append(fillers, word)
		}
		tried[word] = true
	}
	return fillers
}

func (d *diagnosis) isLegal(words []string) bool {
	return newSpelling(strings.Join(words, ".")).LegalOn(d.platform)
}

// openWords returns the words of the slots that these modifiers leave empty, in any form.
func (op *Op) openWords(words []string) []string {
	var open []string
	words = op.significant(words)
	for _, form := range op.DocumentedForms() {
		form.fit(words, func(chosen []string) bool {
			for i, slot := range form.Slots {
				if chosen[i] == "" {
					open = append(open, slot.Words...)
				}
			}
			return false
		})
	}
	return open
}

func (op *Op) fitsPartly(words []string) bool {
	words = op.significant(words)
	return slices.ContainsFunc(op.Forms, func(f *Form) bool { return f.fit(words, anyFit) != nil })
}

func anyFit([]string) bool { return true }

func without(words []string, i int) []string { return slices.Delete(slices.Clone(words), i, i+1) }

// insertions spells the words with each choice inserted in turn.
func insertions(words []string, at int, choices []string) []string {
	spellings := make([]string, len(choices))
	for i, choice := range choices {
		spellings[i] = strings.Join(slices.Insert(slices.Clone(words), at, choice), ".")
	}
	return spellings
}
