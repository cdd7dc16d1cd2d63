package syntax

import "iter"

// Token is a word, literal, comment or piece of punctuation.
type Token struct {
	Kind Kind // Name, Keyword, Sink, Integer, Float, String, Comment, Punctuation or Bad
	Span Span
	Text string
}

// Tokens iterates over the tokens of text. Only white space lies between them.
// The text of a [Chunk] or a [Node] never starts or ends inside a token.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := scanner{src: text, keepComments: true}
		for s.next(); s.tok != tEOF; s.next() {
			if !yield(Token{s.tok.kind(), Span{s.start, s.end}, s.text()}) {
				return
			}
		}
	}
}

// token is the scanner's finer kind. One-character punctuation is its own token.
type token uint8

const (
	tEOF token = iota
	tName
	tKeyword
	tInteger
	tFloat
	tFloat32 // 0f..., which cannot be part of an expression
	tString
	tRawText // .source_begin to .source_end
	tDwarf   // a whole @@DWARF line
	tComment
	tBadNumber
	tBadCharacter
	tOpenString
	tOpenComment
	tShiftLeft
	tShiftRight
	tLessEqual
	tGreaterEqual
	tEqual
	tNotEqual
	tAnd
	tOr
)

var spellings = func() (all [128]string) {
	for c := '!'; c <= '~'; c++ {
		all[c] = string(c)
	}
	copy(all[tShiftLeft:], []string{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"})
	return all
}()

func (t token) spelling() string { return spellings[t] }

func (t token) kind() Kind {
	switch t {
	case tName:
		return Name
	case tKeyword, tDwarf:
		return Keyword
	case '_':
		return Sink
	case tInteger:
		return Integer
	case tFloat, tFloat32:
		return Float
	case tString, tRawText:
		return String
	case tComment, tOpenComment:
		return Comment
	case tBadNumber, tBadCharacter, tOpenString:
		return Bad
	default:
		return Punctuation
	}
}
