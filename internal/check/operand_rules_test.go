package check

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func TestEveryOperandRuleOfTheTableExists(t *testing.T) {
	for _, name := range isa.OpNames() {
		for _, form := range isa.LookupOp(name).Forms {
			words := []string{name}
			for _, slot := range form.Slots {
				if !slot.Optional {
					words = append(words, slot.Words[0])
				}
			}
			for _, m := range isa.Lookup(strings.Join(words, ".")).Matches {
				for _, rule := range m.OperandRules {
					if operandRules[rule] == nil {
						t.Errorf("%s names the rule %s, which does not exist", form, rule)
					}
				}
			}
		}
	}
}
