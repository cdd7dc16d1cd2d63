package inline

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
)

// A constraint is the string before an operand, such as "=r", as nvcc reads it.
type constraint struct {
	letter       byte // 0 unless it is one that nvcc knows
	writeOnly    bool // =
	readWrite    bool // +
	earlyClobber bool // &: the output shares its register with no input
}

// A letterMeaning says what a constraint letter hands to the template.
type letterMeaning struct {
	letter      byte
	ptxType     string // of the register; empty for text that is pasted
	bits        int
	description string
}

var letters = []letterMeaning{
	{'r', ".b32", 32, "a 32-bit register"},
	{'l', ".b64", 64, "a 64-bit register"},
	{'h', ".b16", 16, "a 16-bit register"},
	{'f', ".f32", 32, "a 32-bit float register"},
	{'d', ".f64", 64, "a 64-bit float register"},
	{'q', ".b128", 128, "a 128-bit register"},
	{'n', "", 0, "an integer constant"},
	{'C', "", 0, "a constant string, pasted as text"},
}

func meaningOf(letter byte) letterMeaning {
	for _, meaning := range letters {
		if meaning.letter == letter {
			return meaning
		}
	}
	return letterMeaning{}
}

func constraintOf(operand cxx.Operand) constraint {
	text := operand.Constraint.Value
	rest := strings.TrimLeft(text, "=+")
	c := constraint{readWrite: strings.Contains(text[:len(text)-len(rest)], "+")}
	c.writeOnly = len(rest) < len(text) && !c.readWrite
	if rest, c.earlyClobber = strings.CutPrefix(rest, "&"); len(rest) == 1 {
		c.letter = meaningOf(rest[0]).letter
	}
	return c
}

func (c constraint) isRegister() bool { return meaningOf(c.letter).ptxType != "" }

func (c constraint) bits() int { return meaningOf(c.letter).bits }

// String spells the constraint with its quotes.
func (c constraint) String() string {
	text := `"`
	if c.readWrite {
		text += "+"
	} else if c.writeOnly {
		text += "="
	}
	if c.earlyClobber {
		text += "&"
	}
	return text + string(c.letter) + `"`
}

func (c constraint) with(letter byte) constraint {
	c.letter = letter
	return c
}
