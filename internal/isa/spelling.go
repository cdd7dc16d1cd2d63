package isa

import (
	"slices"
	"strings"
	"sync"
)

// A Spelling is an opcode as written, such as "ld.global.u32", with the forms that it fits.
type Spelling struct {
	Op        *Op // nil if the text starts with no op's name
	Modifiers []Modifier
	Matches   []*Match // in the table's order, whatever their gates
	Refused   []*Match // would match, but for an objection that holds on every platform
}

// A Modifier is one dotted word after the op's name.
type Modifier struct {
	Word   string // without the dot
	Offset int    // of the dot in the spelling
}

// End returns the offset just after the modifier.
func (m Modifier) End() int { return m.Offset + 1 + len(m.Word) }

// maxSpellings bounds the memo, which would otherwise keep every half-typed opcode.
const maxSpellings = 1 << 14

var spellings struct {
	sync.RWMutex
	byText map[string]*Spelling
}

// Lookup matches an opcode against the table. White space and comments may precede a modifier.
// It never returns nil, and allocates nothing for a text that it has seen.
func Lookup(text string) *Spelling {
	spellings.RLock()
	s := spellings.byText[text]
	spellings.RUnlock()
	if s != nil {
		return s
	}
	text = strings.Clone(text) // The memo must not keep a whole file alive.
	s = splitSpelling(text)
	if s.Op != nil {
		s.Matches, s.Refused = s.Op.match(s.Words())
	}

	spellings.Lock()
	defer spellings.Unlock()
	if spellings.byText == nil || len(spellings.byText) >= maxSpellings {
		spellings.byText = map[string]*Spelling{}
	}
	spellings.byText[text] = s
	return s
}

// Words returns the modifiers without their places.
func (s *Spelling) Words() []string {
	words := make([]string, len(s.Modifiers))
	for i, m := range s.Modifiers {
		words[i] = m.Word
	}
	return words
}

// Has reports whether the modifier, given without its dot, is written.
func (s *Spelling) Has(word string) bool {
	return slices.ContainsFunc(s.Modifiers, func(m Modifier) bool { return m.Word == word })
}

// splitSpelling takes the longest op name that starts the text, and the modifiers after it.
func splitSpelling(text string) *Spelling {
	s := &Spelling{}
	nameEnd := wordEnd(text, 0)
	name := text[:nameEnd]
	ops := theTable().ops
	for end, words := nameEnd, 1; words < maxWordsInName && end < len(text) && text[end] == '.'; words++ {
		end = wordEnd(text, end+1)
		if ops[text[:end]] != nil {
			name = text[:end]
		}
	}
	s.Op = LookupOp(name)
	for i := len(name); i < len(text); {
		switch {
		case text[i] == '.':
			end := wordEnd(text, i+1)
			s.Modifiers = append(s.Modifiers, Modifier{text[i+1 : end], i})
			i = end
		case strings.HasPrefix(text[i:], "//"):
			i = skipPast(text, i+2, "\n")
		case strings.HasPrefix(text[i:], "/*"):
			i = skipPast(text, i+2, "*/")
		default:
			i++
		}
	}
	return s
}

const maxWordsInName = 8

func wordEnd(text string, i int) int {
	for i < len(text) && text[i] > ' ' && text[i] != '.' && text[i] != '/' {
		i++
	}
	return i
}

func skipPast(text string, i int, closer string) int {
	_, after, _ := strings.Cut(text[i:], closer)
	return len(text) - len(after)
}
