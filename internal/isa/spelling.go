package isa

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
)

// A Spelling is an opcode as written, such as "ld.global.u32", with the forms that it fits.
type Spelling struct {
	Text      string
	Op        *Op // nil if the text starts with no op's name
	Modifiers []Modifier
	Matches   []*Match // in the table's order, whatever their gates
	Refused   []*Match // would match, but for an objection that holds on every platform

	diagnosed, unfinished atomic.Pointer[diagnosed] // the last answers of Diagnose and Unfinished
}

// A Modifier is one dotted word after the op's name.
type Modifier struct {
	Word   string // without the dot
	Offset int    // of the dot in the spelling
}

// End returns the offset just after the modifier.
func (m Modifier) End() int { return m.Offset + 1 + len(m.Word) }

// The memo is a hash table that forgets when it is crowded, so that it needs no lock
// and does not keep every half-typed opcode.
var memo [1 << 13]atomic.Pointer[Spelling]

const (
	memoProbes      = 8
	longestMemoised = 512
)

// Lookup matches an opcode against the table. White space and comments may precede a modifier.
// It never returns nil, and allocates nothing for a text that it has seen.
func Lookup(text string) *Spelling {
	hash := hashSpelling(text)
	var place *atomic.Pointer[Spelling]
	for probe := range uint64(memoProbes) {
		place = &memo[(hash+probe)%uint64(len(memo))]
		s := place.Load()
		if s == nil {
			break
		}
		if s.Text == text {
			return s
		}
	}
	s := newSpelling(strings.Clone(text)) // The memo must not keep a whole file alive.
	if len(text) <= longestMemoised {
		place.Store(s)
	}
	return s
}

// hashSpelling takes about half the instructions that maphash does for so short a text.
func hashSpelling(text string) (hash uint64) {
	const word, multiplier = 4, 0x9E3779B97F4A7C15
	if len(text) < word {
		for i := range len(text) {
			hash = hash<<8 | uint64(text[i])
		}
		return hash * multiplier >> 40
	}
	for rest := text; len(rest) > word; rest = rest[word:] {
		hash = (hash ^ uint64(binary.LittleEndian.Uint32([]byte(rest[:word])))) * multiplier
	}
	return (hash ^ uint64(binary.LittleEndian.Uint32([]byte(text[len(text)-word:])))) * multiplier >> 40
}

func newSpelling(text string) *Spelling {
	s := splitSpelling(text)
	if s.Op != nil {
		s.Matches, s.Refused = s.Op.match(s.Words())
		s.objectToLooseVector()
	}
	return s
}

// objectToLooseVector warns, as ptxas does, of a vector size that no type follows: ld.v2.global.u32.
func (s *Spelling) objectToLooseVector() {
	words := s.Words()
	at := slices.IndexFunc(words, IsVectorSize)
	if at < 0 || at+1 < len(words) && isTypeName(words[at+1]) {
		return
	}
	objection := Objection{Verdict: Warned, Modifier: words[at], Message: "." + words[at] + " belongs directly before the type"}
	for _, m := range s.Matches {
		m.Objections = append(m.Objections, objection)
	}
}

// IsVectorSize reports whether a modifier, given without its dot, is one such as "v4".
func IsVectorSize(word string) bool { return word == "v2" || word == "v4" || word == "v8" }

// LegalOn reports whether ptxas accepts the spelling on p, given the right operands.
func (s *Spelling) LegalOn(p Platform) bool {
	return slices.ContainsFunc(s.Matches, func(m *Match) bool { return m.LegalOn(p) })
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
	s := &Spelling{Text: text}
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
	for i < len(text) && text[i] > ' ' && text[i] != '.' && text[i] != '/' && text[i] != '[' {
		i++
	}
	return i
}

func skipPast(text string, i int, closer string) int {
	_, after, _ := strings.Cut(text[i:], closer)
	return len(text) - len(after)
}
