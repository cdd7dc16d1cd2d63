package check

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestEveryOperandRuleOfTheTableExists(t *testing.T) {
	for m := range testenv.PlainestMatches() {
		for _, rule := range m.OperandRules {
			if operandRules[rule] == nil {
				t.Errorf("%s names the rule %s, which does not exist", m, rule)
			}
		}
	}
}
