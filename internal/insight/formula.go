package insight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// A Formula says where element e of register r in thread t lies, in integer expressions of C.
type Formula struct{ Matrix, Row, Column string }

// AnyRegister leaves r as a variable of a Formula.
const AnyRegister = -1

// FormulaOf reads the formula off the layout of a fragment, for one of its registers.
// In every layout, each bit of t, r and e moves an element by a distance of its own.
func FormulaOf(f *layout.Fragment, register int) Formula {
	per, registers := f.PerRegister(), 1
	if register == AnyRegister {
		register, registers = 0, f.Elements/per
	}
	along := func(axis func(layout.Place) int) string {
		at := func(t, r, e int) int { return axis(f.At(t, (register+r)*per+e)) }
		parts := slices.Concat(
			terms("t", f.Threads, func(t int) int { return at(t, 0, 0) }),
			terms("r", registers, func(r int) int { return at(0, r, 0) }),
			terms("e", per, func(e int) int { return at(0, 0, e) }),
		)
		if origin := at(0, 0, 0); origin != 0 {
			parts = append(parts, fmt.Sprint(origin))
		}
		return cmp.Or(strings.Join(parts, " + "), "0")
	}
	return Formula{
		along(func(p layout.Place) int { return p.Matrix }),
		along(func(p layout.Place) int { return p.Row }),
		along(func(p layout.Place) int { return p.Column }),
	}
}

// terms words how position depends on a variable that is below count. A run of
// bits whose distances double is one term, such as t/4%8*2.
func terms(variable string, count int, position func(int) int) (terms []string) {
	distance := func(bit int) int { return position(bit) - position(0) }
	for low, high := 1, 2; low < count; low, high = high, 2*high {
		for high < count && distance(high) == distance(low)*high/low {
			high *= 2
		}
		if step := distance(low); step != 0 {
			terms = append(terms, variable+when(low > 1, fmt.Sprint("/", low))+when(high < count, fmt.Sprint("%", high/low))+when(step != 1, fmt.Sprint("*", step)))
		}
	}
	return terms
}
