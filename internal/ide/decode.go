package ide

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// encodedOperand returns the operand that holds a little program, or an absent one.
func encodedOperand(instruction sem.Instruction) sem.Operand {
	if instruction.Match == nil {
		return sem.Operand{}
	}
	switch instruction.Match.Action {
	case isa.DoLop3:
		return instruction.Operand("table")
	case isa.DoPrmt:
		return instruction.Operand("c")
	default:
		return sem.Operand{}
	}
}

// decode says what a lop3 or prmt computes, in terms of its own operands.
func decode(instruction sem.Instruction) Text {
	value, known := encodedOperand(instruction).Integer()
	if !known {
		return Text{}
	}
	a, b := compact(instruction.Operand("a").Node), compact(instruction.Operand("b").Node)
	if instruction.Match.Action == isa.DoPrmt {
		return sentence("From the highest byte to the lowest, the result is %v.", code(permutation(instruction.Match.PermuteSelector()(uint64(value)), a, b)))
	}
	sources := strings.NewReplacer("a", a, "b", b, "c", compact(instruction.Operand("c").Node))
	return sentence("Computes %v.", code(sources.Replace(truthTables()[uint8(value)].text)))
}

func permutation(selector uint16, a, b string) string {
	var bytes []string
	for place := 3; place >= 0; place-- {
		from := selector >> (4 * place)
		text := fmt.Sprintf("%s.b%d", [...]string{a, b}[from>>2&1], from&3)
		if from&8 != 0 {
			text = "sign(" + text + ")"
		}
		bytes = append(bytes, text)
	}
	return strings.Join(bytes, ", ")
}

// A formula is a bitwise expression of a, b and c.
type formula struct {
	text     string
	operator string   // the outermost binary one, if any
	terms    []string // what operator joins
	cost     int      // zero if no formula is known yet
}

// truthTables holds a short formula for each of the 256 tables. It combines the
// known ones until none gets cheaper.
var truthTables = sync.OnceValue(func() *[256]formula {
	// An ^ costs a little more, so that a selection reads as (a & b) | (~a & c).
	const name, not, andOr, xor = 4, 1, 4, 6
	best := new([256]formula)
	for table, text := range map[uint8]string{0x00: "0", 0xFF: "~0", 0xF0: "a", 0xCC: "b", 0xAA: "c"} {
		best[table] = formula{text: text, cost: name}
	}
	for improved := true; improved; {
		improved = false
		offer := func(table, cost int, left formula, operator string, right formula) {
			if known := &best[uint8(table)]; known.cost == 0 || cost < known.cost {
				*known, improved = left.combine(operator, right), true
				known.cost = cost
			}
		}
		for i := range best {
			left := best[i]
			if left.cost == 0 {
				continue
			}
			offer(^i, left.cost+not, formula{}, "~", left)
			for j := range best {
				if right := best[j]; right.cost != 0 {
					offer(i&j, left.cost+right.cost+andOr, left, "&", right)
					offer(i|j, left.cost+right.cost+andOr, left, "|", right)
					offer(i^j, left.cost+right.cost+xor, left, "^", right)
				}
			}
		}
	}
	return best
})

func (f formula) combine(operator string, right formula) formula {
	if operator == "~" {
		return formula{text: "~" + right.termsUnder(operator)[0]}
	}
	terms := slices.Concat(f.termsUnder(operator), right.termsUnder(operator))
	slices.SortFunc(terms, func(a, b string) int { return strings.Compare(strings.TrimLeft(a, "~("), strings.TrimLeft(b, "~(")) })
	return formula{text: strings.Join(terms, " "+operator+" "), operator: operator, terms: terms}
}

// termsUnder returns f as operands. Nobody remembers the precedence of &, ^ and |.
func (f formula) termsUnder(operator string) []string {
	switch f.operator {
	case "":
		return []string{f.text}
	case operator:
		return f.terms
	default:
		return []string{"(" + f.text + ")"}
	}
}
