package flow

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// space is a state space that can be addressed.
type space uint8

const (
	generic space = iota // no space is named, or none is known
	global
	shared
	local
	constant
	param
)

var spaceNames = [...]string{"generic", "global", "shared", "local", "const", "param"}

func (s space) String() string { return spaceNames[s] }

// parseSpace reads a word such as "shared::cta" or ".shared". Other words give generic.
func parseSpace(word string) space {
	word, _, _ = strings.Cut(strings.TrimPrefix(word, "."), "::")
	for s, name := range spaceNames {
		if word == name {
			return space(s)
		}
	}
	return generic
}

// variable is a variable in memory that a function names.
type variable struct {
	symbol    index.Symbol
	space     space
	size      int64 // 0 if it is decided elsewhere
	align     int64
	stride    int64      // the size of one element
	result    registerID // stands for a return parameter, or none
	inspected bool       // the code looks at the low bits of its address
}

func describeVariable(symbol index.Symbol) variable {
	symbol, _ = symbol.Definition()
	shape := check.ShapeOf(symbol)
	return variable{
		symbol: symbol, space: parseSpace(symbol.Space()), result: none,
		size: max(0, shape.Bytes()), align: max(1, shape.Align), stride: int64(shape.Type.Bits() / 8 * shape.Vector),
	}
}

// ownAlignment returns the .align of a variable. One after .ptr is about what it points at.
func ownAlignment(symbol index.Symbol) syntax.Node {
	for part := range symbol.Declaration().Children() {
		switch part.Keyword() {
		case ".align":
			return part
		case ".ptr":
			return syntax.Node{}
		}
	}
	return syntax.Node{}
}

// pointee returns the attribute of a parameter that follows its .ptr and is one of words.
func pointee(symbol index.Symbol, words ...string) syntax.Node {
	for part := symbol.Declaration().Attribute(".ptr"); part.Exists(); part = part.Next() {
		for _, word := range words {
			if part.Keyword() == word {
				return part
			}
		}
	}
	return syntax.Node{}
}

func integerOf(n syntax.Node) (int64, bool) {
	if !n.Exists() {
		return 0, false
	}
	value, err := n.Constant()
	return value.Int, err == nil && !value.IsFloat
}

func (v *variable) isExtern() bool { return v.symbol.Declaration().Attribute(".extern").Exists() }

// isDynamic reports whether the launch decides the size and place of v.
func (v *variable) isDynamic() bool { return v.space == shared && v.isExtern() }

func (v *variable) isParameter() bool { return v.symbol.Kind() == index.Parameter }
