package testenv

import (
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// PlainestMatches yields the matches of the shortest spelling of every form.
func PlainestMatches() iter.Seq[*isa.Match] {
	return func(yield func(*isa.Match) bool) {
		for _, name := range isa.OpNames() {
			for _, form := range isa.LookupOp(name).Forms {
				words := []string{name}
				for _, slot := range form.Slots {
					if !slot.Optional {
						words = append(words, slot.Words[0])
					}
				}
				for _, m := range isa.Lookup(strings.Join(words, ".")).Matches {
					if !yield(m) {
						return
					}
				}
			}
		}
	}
}
