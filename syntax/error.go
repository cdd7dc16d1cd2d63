package syntax

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// Error is a mistake in a statement or a constant.
type Error struct {
	Code    string // the diagnostic code, such as "missing-semicolon"
	Span    Span
	Message string
	Fix     *Edit // nil if no repair is evident
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Edit replaces a span of the text.
type Edit struct {
	Span Span
	Text string
}

// fault is the stored form of an Error, worded only when someone asks.
type fault struct {
	expected  string
	statement uint32
	after     uint32 // the end of the last good token
	reason    reason
	atEnd     bool // the next token belongs to another statement
}

type reason uint8

const (
	noFault reason = iota
	unexpected
	noSemicolon
	noPunctuation
	unknownDirective
	minusOffset
	tooDeep
)

// Err returns the syntax error of a statement, or nil.
func (n Node) Err() *Error {
	if !n.Broken() {
		return nil
	}
	i, _ := slices.BinarySearchFunc(n.c.faults, n.id, func(f fault, id uint32) int { return cmp.Compare(f.statement, id) })
	err := n.c.faults[i].describe(n.c.text, int(n.c.nodes[n.id].start))
	shift := func(s *Span) { s.Start, s.End = s.Start+int(n.base), s.End+int(n.base) }
	if shift(&err.Span); err.Fix != nil {
		shift(&err.Fix.Span)
	}
	return err
}

func (f fault) describe(text string, statementStart int) *Error {
	after := int(f.after)
	found := scanner{src: text, end: after}
	found.next()
	at := Span{found.start, found.end}
	if err := describeToken(found); err != nil && !f.atEnd {
		if meantAsName(found, f.expected) {
			err.Message, err.Fix = clip(found.text())+" is no name: a name cannot start with a digit", nil
		}
		return err
	}
	// What is missing at the end of a line is reported there, not on the next line.
	lineEnded := after > statementStart && (f.atEnd || found.startsLine || found.tok == tEOF)
	insertion := Span{after, after}
	switch f.reason {
	case tooDeep:
		return &Error{Code: "too-deep", Span: at, Message: fmt.Sprintf("this is nested more than %d deep", maxNesting)}
	case unknownDirective:
		return &Error{Code: "unknown-directive", Span: at, Message: "unknown directive " + clip(found.text())}
	case minusOffset:
		return &Error{"syntax-error", at, `a negative offset is written "+-", as in [%rd1+-4]`, &Edit{at, "+-"}}
	case noSemicolon:
		if f.atEnd {
			return &Error{"missing-semicolon", tokenBefore(text, statementStart, after), `missing ";" at the end of the statement`, &Edit{insertion, ";"}}
		}
		if lineEnded {
			return &Error{Code: "syntax-error", Span: tokenBefore(text, statementStart, after), Message: `missing "," or ";" at the end of the line`}
		}
		return &Error{Code: "syntax-error", Span: at, Message: `expected "," or ";", found ` + quote(found)}
	case noPunctuation:
		if lineEnded {
			last := tokenBefore(text, statementStart, after)
			message := fmt.Sprintf("missing %q after %s", f.expected, clip(text[last.Start:last.End]))
			return &Error{"syntax-error", last, message, &Edit{insertion, f.expected}}
		}
		return &Error{Code: "syntax-error", Span: at, Message: fmt.Sprintf("expected %q, found %s", f.expected, quote(found))}
	}
	switch {
	case f.atEnd && after > statementStart:
		last := tokenBefore(text, statementStart, after)
		return &Error{Code: "syntax-error", Span: last, Message: fmt.Sprintf("expected %s after %q", f.expected, clip(text[last.Start:last.End]))}
	case found.tok == ';' && found.start == statementStart:
		return &Error{"syntax-error", at, `stray ";": PTX has no empty statement`, &Edit{at, ""}}
	case found.tok == tFloat32:
		return &Error{Code: "syntax-error", Span: at, Message: "a 0f literal takes no sign and no operator: write the bits of the result"}
	default:
		return &Error{Code: "syntax-error", Span: at, Message: fmt.Sprintf("expected %s, found %s", f.expected, quote(found))}
	}
}

// describeToken words the error of a token that is wrong wherever it stands.
func describeToken(s scanner) *Error {
	at := Span{s.start, s.end}
	switch s.tok {
	case tOpenComment:
		if s.src[s.start] == '.' {
			return &Error{Code: "syntax-error", Span: Span{s.start, s.keywordEnd(s.start)}, Message: ".source_begin has no .source_end"}
		}
		return &Error{Code: "unclosed-comment", Span: Span{s.start, s.start + 2}, Message: `this comment is never closed with "*/"`}
	case tOpenString:
		return &Error{Code: "syntax-error", Span: at, Message: "this string has no closing quote on its line"}
	case '#':
		return &Error{Code: "syntax-error", Span: Span{s.start, s.skip(s.end, classWord)}, Message: `ptxas has no preprocessor, and comments start with "//"`}
	case tBadNumber:
		return describeNumber(s.text(), at)
	case tBadCharacter:
		return describeCharacter(s.text(), at)
	default:
		return nil
	}
}

// meantAsName reports whether a bad number, such as 2d_kernel, stands where only a name can or has letters that no number has.
func meantAsName(s scanner, expected string) bool {
	return s.tok == tBadNumber && !strings.Contains(s.text(), ".") && (strings.Contains(expected, "name") || expected == "a statement" || wordAfterDigits.MatchString(s.text()))
}

var (
	wordAfterDigits   = regexp.MustCompile(`^[1-9]\d*[a-zA-Z]*[_$g-km-tv-zG-KM-TV-Z]\w*$`)
	floatWithSuffix   = regexp.MustCompile(`^(\d*\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)[fFlL]$`)
	integerWithSuffix = regexp.MustCompile(`^(0[xX][[:xdigit:]]+|[1-9]\d*|0[0-7]*)([uUlL]+)$`)
)

func describeNumber(text string, at Span) *Error {
	err := &Error{Code: "bad-literal", Span: at, Message: clip(text) + " is not a number"}
	lower := strings.ToLower(text)
	if parts := floatWithSuffix.FindStringSubmatch(text); parts != nil {
		err.Message, err.Fix = "a float takes no suffix in PTX: write "+clip(parts[1]), &Edit{at, parts[1]}
	} else if parts := integerWithSuffix.FindStringSubmatch(text); parts != nil {
		plain := parts[1]
		if strings.ContainsAny(parts[2], "uU") {
			plain += "U"
		}
		err.Message, err.Fix = "the only integer suffix in PTX is a capital U: write "+clip(plain), &Edit{at, plain}
	} else if strings.HasPrefix(lower, "0f") {
		err.Message += ": 0f takes exactly 8 hex digits"
	} else if strings.HasPrefix(lower, "0d") {
		err.Message += ": 0d takes exactly 16 hex digits"
	} else if strings.Trim(text, "0123456789") == "" {
		err.Message += ": a leading 0 makes it octal"
	}
	return err
}

func describeCharacter(text string, at Span) *Error {
	err := &Error{Code: "bad-character", Span: at}
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == '\uFEFF':
		err.Message, err.Fix = "ptxas rejects a byte order mark: save the file as UTF-8 without one", &Edit{at, ""}
	case r == 0:
		err.Message, err.Fix = "ptxas rejects this NUL byte, as left at the end of a buffer from NVRTC", &Edit{at, ""}
	case colourCodes.MatchString(text):
		err.Message, err.Fix = "ptxas rejects this colour code of a terminal", &Edit{at, ""}
	case r == utf8.RuneError && size == 1:
		err.Message = fmt.Sprintf("byte 0x%02X is not ASCII, which is all that PTX allows outside comments", text[0])
	case unicode.IsSpace(r):
		err.Message, err.Fix = fmt.Sprintf("%U looks like a space, but PTX allows only ASCII outside comments", r), &Edit{at, " "}
	default:
		err.Message = fmt.Sprintf("%#U is not allowed outside comments", r)
	}
	return err
}

func tokenBefore(text string, from, end int) Span {
	s := scanner{src: text[:end], end: from}
	var last Span
	for s.next(); s.tok != tEOF; s.next() {
		last = Span{s.start, s.end}
	}
	return last
}

func quote(s scanner) string {
	switch s.tok {
	case tEOF:
		return "the end of the file"
	case tString, tRawText:
		return "a string"
	default:
		return strconv.Quote(clip(s.text()))
	}
}

func clip(text string) string { return phrase.Clip(text, 60, "...") }
