package inline

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Placeholders for text that only the C++ compiler knows.
const (
	unknownText     = "$unknown" // a macro or a "C" operand; it lexes as a name or as the end of one
	unknownConstant = "1"        // an "n" operand that is no literal
	uniqueNumber    = "271828"   // %=, which differs in each copy of the statement
)

// noOperand is the operand of a reference to one that the statement does not list.
const noOperand = -1

// A template is the PTX that nvcc makes of a statement's strings, except that a register
// operand keeps its name, %0. It maps offsets both ways between that PTX and the C++ source.
type template struct {
	text     string
	origins  []origin // of each byte of text
	literals []cxx.Literal

	references []reference
	percents   []percent     // the percent signs that start neither a reference nor an escape
	holes      []syntax.Span // placeholders for unknown text
	constants  []syntax.Span // placeholders for unknown integers
	unique     []syntax.Span // placeholders for %=
	comments   []syntax.Span
	hasMacro   bool

	// nvcc copies the strings of a statement without operands as they are, even with clobbers.
	verbatim bool
}

// An origin is the C++ text that one byte of PTX comes from.
type origin struct {
	source cxx.Span
	pasted bool // part of a replacement for the whole of source, so it cannot be edited alone
}

// A reference is a %0 or a %[name].
type reference struct {
	source  cxx.Span
	ptx     syntax.Span
	operand int
	named   bool
}

// A percent is a stray percent sign with the character after it.
type percent struct {
	kind   percentKind
	source cxx.Span
	ptx    int
}

type percentKind uint8

const (
	beforeName       percentKind = iota // %laneid: nvcc keeps it
	asModifier                          // %r1: nvcc reads operand 1 with the modifier r, and refuses
	beforeSymbol                        // % 4: nvcc drops both characters
	endingTemplate                      // nvcc refuses
	doubledInVain                       // %% in a verbatim template
	doubledReference                    // %%0: it reaches ptxas as the name %0
)

// expander fills a template from the characters of the statement's strings.
type expander struct {
	template
	statement *cxx.Statement
	source    string
	ptx       []byte
}

func expand(source string, statement *cxx.Statement) *template {
	e := expander{statement: statement, source: source}
	e.verbatim = len(statement.Operands) == 0 && !statement.MoreOperands
	var run []cxx.Char // adjacent literals are joined before any percent sign is read
	for _, piece := range statement.Pieces {
		if piece.Macro {
			e.expandRun(run, true)
			e.holes = append(e.holes, e.paste(unknownText, piece.Span))
			run, e.hasMacro = nil, true
			continue
		}
		literal := cxx.Decode(source, piece.Span)
		e.literals, run = append(e.literals, literal), append(run, literal.Chars...)
	}
	e.expandRun(run, false)
	e.text = string(e.ptx)
	e.findComments()
	expanded := e.template
	return &expanded
}

func (e *expander) expandRun(chars []cxx.Char, beforeMacro bool) {
	if end := slices.IndexFunc(chars, func(c cxx.Char) bool { return c.Value == 0 }); end >= 0 {
		chars = chars[:end]
	}
	e.ptx, e.origins = slices.Grow(e.ptx, len(chars)), slices.Grow(e.origins, len(chars))
	for len(chars) > 0 {
		if chars[0].Value != '%' || e.verbatim && !looksExpanded(chars) || len(chars) == 1 && beforeMacro {
			e.copy(chars[0])
			chars = chars[1:]
		} else {
			chars = chars[e.expandPercent(chars):]
		}
	}
}

// looksExpanded reports whether chars starts with %% or %0. A verbatim template gets these
// expanded all the same, so that each is reported once and as what it is.
func looksExpanded(chars []cxx.Char) bool {
	return len(chars) > 1 && (chars[1].Value == '%' || isDigit(chars[1].Value))
}

// expandPercent expands the sequence that starts chars, and returns its length.
func (e *expander) expandPercent(chars []cxx.Char) int {
	if len(chars) == 1 {
		e.notePercent(endingTemplate, chars)
		return 1
	}
	switch next := chars[1].Value; {
	case next == '%':
		if e.verbatim {
			e.notePercent(doubledInVain, chars[:2])
		} else if digits := countWhile(chars[2:], isDigit); digits > 0 {
			e.notePercent(doubledReference, chars[:2+digits])
		}
		e.copy(cxx.Char{Value: '%', Span: spanOf(chars[:2])})
	case next == '=':
		e.unique = append(e.unique, e.paste(uniqueNumber, spanOf(chars[:2])))
	case isDigit(next):
		length := 1 + countWhile(chars[1:], isDigit)
		number, err := strconv.Atoi(valueOf(chars[1:length]))
		if err != nil || number >= len(e.statement.Operands) {
			number = noOperand
		}
		e.substitute(number, chars, length)
		return length
	case next == '[':
		length := 2 + countWhile(chars[2:], isNameByte)
		name := valueOf(chars[2:length])
		if length < len(chars) && chars[length].Value == ']' {
			length++
		}
		e.substitute(slices.IndexFunc(e.statement.Operands, func(o cxx.Operand) bool { return o.Name == name && name != "" }), chars, length)
		return length
	case isLetter(next):
		kind := beforeName
		if len(chars) > 2 && (isDigit(chars[2].Value) || chars[2].Value == '[') {
			kind = asModifier
		}
		e.notePercent(kind, chars[:1+countWhile(chars[1:], isNameByte)])
		e.copy(chars[0])
		return 1
	default:
		e.notePercent(beforeSymbol, chars[:2])
	}
	return 2
}

// substitute expands the reference that is the first length characters.
func (e *expander) substitute(operand int, chars []cxx.Char, length int) {
	r := reference{source: spanOf(chars[:length]), operand: operand, named: chars[1].Value == '['}
	text, known := unknownText, false
	if operand != noOperand {
		text, known = e.textOf(operand)
	}
	isGlued := len(e.ptx) > 0 && continuesWord(e.ptx[len(e.ptx)-1]) || length < len(chars) && isNameByte(chars[length].Value)
	r.ptx = e.paste(text, r.source)
	switch {
	case known:
	case text == unknownConstant && !isGlued:
		e.constants = append(e.constants, r.ptx)
	default:
		e.holes = append(e.holes, r.ptx)
	}
	e.references = append(e.references, r)
}

func (e *expander) textOf(number int) (text string, known bool) {
	operand := e.statement.Operands[number]
	switch c := constraintOf(operand); {
	case c.isRegister():
		return operandName(number), true
	case c.letter != 'n':
		return unknownText, false
	}
	if value, ok := cxx.Integer(operand.Expression.In(e.source)); ok {
		return strconv.FormatInt(value, 10), true
	}
	return unknownConstant, false
}

func (e *expander) copy(c cxx.Char) {
	e.ptx, e.origins = append(e.ptx, c.Value), append(e.origins, origin{source: c.Span})
}

func (e *expander) paste(text string, source cxx.Span) syntax.Span {
	e.ptx = append(e.ptx, text...)
	for range len(text) {
		e.origins = append(e.origins, origin{source: source, pasted: true})
	}
	return syntax.Span{Start: len(e.ptx) - len(text), End: len(e.ptx)}
}

func (e *expander) notePercent(kind percentKind, chars []cxx.Char) {
	e.percents = append(e.percents, percent{kind, spanOf(chars), len(e.ptx)})
}

func (t *template) findComments() {
	if !strings.Contains(t.text, "/") {
		return
	}
	for token := range syntax.Tokens(t.text) {
		if token.Kind == syntax.Comment {
			t.comments = append(t.comments, token.Span)
		}
	}
	t.holes = slices.DeleteFunc(t.holes, func(hole syntax.Span) bool { return t.inComment(hole.Start) })
}

func (t *template) inComment(offset int) bool {
	return overlapsAny(syntax.Span{Start: offset, End: offset + 1}, t.comments)
}

// referencesIn returns the references that lie in a span of the PTX.
func (t *template) referencesIn(span syntax.Span) []reference {
	first := sort.Search(len(t.references), func(i int) bool { return t.references[i].ptx.End > span.Start })
	past := sort.Search(len(t.references), func(i int) bool { return t.references[i].ptx.Start >= span.End })
	return t.references[first:max(first, past)]
}

// referenceAt returns the reference that a cursor in the source touches.
func (t *template) referenceAt(offset int) (reference, bool) {
	i := sort.Search(len(t.references), func(i int) bool { return t.references[i].source.Start > offset }) - 1
	if i < 0 || offset > t.references[i].source.End {
		return reference{}, false
	}
	return t.references[i], true
}

func operandName(number int) string { return "%" + strconv.Itoa(number) }

func spanOf(chars []cxx.Char) cxx.Span {
	return cxx.Span{Start: chars[0].Start, End: chars[len(chars)-1].End}
}

func valueOf(chars []cxx.Char) string { return cxx.Literal{Chars: chars}.String() }

func countWhile(chars []cxx.Char, holds func(byte) bool) int {
	count := 0
	for count < len(chars) && holds(chars[count].Value) {
		count++
	}
	return count
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '$' }

func continuesWord(c byte) bool { return isNameByte(c) || strings.IndexByte(".:%", c) >= 0 }
