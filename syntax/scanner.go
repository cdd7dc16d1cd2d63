package syntax

import (
	"regexp"
	"strings"
)

// scanner yields one token at a time. Copying it saves its position.
type scanner struct {
	src          string
	tok          token
	start, end   int  // of tok
	previousEnd  int  // of the token before
	startsLine   bool // a line break lies between the two
	keepComments bool
}

const (
	classSpace = 1 << iota
	classLetter
	classDigit
	classWord // may follow the first character of a name
	classHex
)

var classes = func() (all [256]uint8) {
	mark := func(class uint8, characters string) {
		for _, c := range characters {
			all[c] |= class
		}
	}
	mark(classSpace, " \t\r\n\f\v")
	mark(classLetter|classWord, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	mark(classDigit|classWord|classHex, "0123456789")
	mark(classWord, "_$")
	mark(classHex, "abcdefABCDEF")
	return all
}()

// lineMarker is the only preprocessor line that ptxas skips.
var lineMarker = regexp.MustCompile(`^#[ \t]*(line)?[ \t]+\d+[ \t]+"[^"\n]*"[ \t\d]*`)

// colourCodes come with text that was saved from a terminal. As one token they are one mistake.
var colourCodes = regexp.MustCompile(`^(\x1b\[[\d;]*[mK])+`)

func (s *scanner) text() string { return s.src[s.start:s.end] }

func (s *scanner) next() {
	s.previousEnd, s.startsLine = s.end, false
	for {
		src, i := s.src, s.end
		for ; i < len(src) && classes[src[i]] == classSpace; i++ {
			if src[i] == '\n' {
				s.startsLine = true
			}
		}
		s.start = i
		if i == len(src) {
			s.tok, s.end = tEOF, i
			return
		}
		switch c := src[i]; {
		case c == ',' || c == ';' || c == '[' || c == ']':
			s.tok, s.end = token(c), i+1
			return
		case c == '%' && s.is(i+1, classWord):
			s.tok, s.end = tName, s.skip(i+2, classWord)
			return
		case classes[c]&classLetter != 0:
			s.tok, s.end = tName, s.skip(i+1, classWord)
			if c == 'W' && s.text() == "WARP_SZ" {
				s.tok = tInteger
			}
			return
		}
		if s.tok, s.end = s.scanOther(i); s.tok != tComment || s.keepComments {
			return
		}
		s.startsLine = s.startsLine || s.src[i+1] == '*' && strings.Contains(s.text(), "\n")
	}
}

func (s *scanner) scanOther(i int) (token, int) {
	switch c := s.src[i]; c {
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return s.number(i)
	case '.':
		return s.dotted(i)
	case '_', '$':
		if s.is(i+1, classWord) {
			return tName, s.skip(i+2, classWord)
		}
		return token(c), i + 1
	case '/':
		return s.slash(i)
	case '"':
		return s.quoted(i)
	case '#':
		if marker := lineMarker.FindString(s.src[i:]); marker != "" {
			return tComment, i + len(marker)
		}
		return '#', i + 1
	case '@':
		if strings.HasPrefix(s.src[i:], "@@DWARF") {
			return tDwarf, s.lineEnd(i)
		}
		return '@', i + 1
	case '<', '>', '=', '!', '&', '|':
		for t := tShiftLeft; t <= tOr; t++ {
			if strings.HasPrefix(s.src[i:], t.spelling()) {
				return t, i + 2
			}
		}
		return token(c), i + 1
	default:
		if isPrintable(c) {
			return token(c), i + 1
		}
		if c == '\x1b' {
			if codes := colourCodes.FindString(s.src[i:]); codes != "" {
				return tBadCharacter, i + len(codes)
			}
		}
		for i++; i < len(s.src) && !isPrintable(s.src[i]) && !s.is(i, classSpace); {
			i++
		}
		return tBadCharacter, i
	}
}

func isPrintable(c byte) bool { return '!' <= c && c <= '~' }

func (s *scanner) at(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) is(i int, class uint8) bool { return classes[s.at(i)]&class != 0 }

func (s *scanner) skip(i int, class uint8) int {
	src := s.src
	for i < len(src) && classes[src[i]]&class != 0 {
		i++
	}
	return i
}

// lineEnd returns the end of the line at i, before its LF or CRLF.
func (s *scanner) lineEnd(i int) int {
	line, _, _ := strings.Cut(s.src[i:], "\n")
	return i + len(strings.TrimRight(line, "\r"))
}

// keywordEnd returns the end of the word after the dot at i, as in .L2::128B or .sp::2:4.
func (s *scanner) keywordEnd(i int) int {
	i = s.skip(i+1, classWord)
	for s.at(i) == ':' && s.at(i+1) == ':' && s.is(i+2, classWord) {
		i = s.skip(i+2, classWord)
		if s.is(i-1, classDigit) && s.at(i) == ':' && s.is(i+1, classDigit) {
			i = s.skip(i+1, classDigit)
		}
	}
	return i
}

func (s *scanner) dotted(i int) (token, int) {
	if !s.is(i+1, classWord) {
		return '.', i + 1
	}
	// .5 and .5e3 are numbers; .2d and .16x64b are modifiers.
	if s.is(i+1, classDigit) {
		if t, end := s.number(i); t == tFloat {
			return t, end
		}
	}
	end := s.keywordEnd(i)
	if s.src[i:end] != ".source_begin" {
		return tKeyword, end
	}
	return s.through(end, ".source_end", tRawText)
}

func (s *scanner) slash(i int) (token, int) {
	switch s.at(i + 1) {
	case '/':
		return tComment, s.lineEnd(i)
	case '*':
		return s.through(i+2, "*/", tComment)
	default:
		return '/', i + 1
	}
}

func (s *scanner) through(i int, closer string, closed token) (token, int) {
	length := strings.Index(s.src[i:], closer)
	if length < 0 {
		return tOpenComment, len(s.src)
	}
	return closed, i + length + len(closer)
}

// quoted scans a string. PTX has no escapes: "a\" is complete.
func (s *scanner) quoted(i int) (token, int) {
	length := strings.IndexAny(s.src[i+1:], "\"\n")
	if length < 0 || s.src[i+1+length] == '\n' {
		return tOpenString, s.lineEnd(i)
	}
	return tString, i + length + 2
}

// number takes letters that stick to a literal with it, so that 1.0f is one mistake.
func (s *scanner) number(i int) (token, int) {
	t, end := s.literal(i)
	if s.is(end, classWord) {
		return tBadNumber, s.skip(end, classWord)
	}
	return t, end
}

// literal scans the longest well-formed number at i.
func (s *scanner) literal(i int) (token, int) {
	if s.src[i] == '0' {
		switch prefix, hexEnd := s.at(i+1)|0x20, s.skip(i+2, classHex); {
		case prefix == 'f' && hexEnd >= i+10:
			return tFloat32, i + 10
		case prefix == 'd' && hexEnd >= i+18:
			return tFloat, i + 18
		case prefix == 'x' && hexEnd > i+2:
			return s.integer(hexEnd)
		case prefix == 'b' && s.digitsBelow(i+2, '2') > i+2:
			return s.integer(s.digitsBelow(i+2, '2'))
		}
	}
	digitsEnd := s.skip(i, classDigit)
	end := digitsEnd
	if s.at(end) == '.' {
		end = s.skip(end+1, classDigit)
	}
	if end = s.exponentEnd(end); end > digitsEnd {
		return tFloat, end
	}
	if s.src[i] == '0' {
		end = s.digitsBelow(i, '8')
	}
	return s.integer(end)
}

func (s *scanner) integer(end int) (token, int) {
	if s.at(end) == 'U' {
		end++
	}
	return tInteger, end
}

func (s *scanner) digitsBelow(i int, limit byte) int {
	for '0' <= s.at(i) && s.at(i) < limit {
		i++
	}
	return i
}

func (s *scanner) exponentEnd(i int) int {
	if s.at(i)|0x20 != 'e' {
		return i
	}
	digits := i + 1
	if s.at(digits) == '+' || s.at(digits) == '-' {
		digits++
	}
	if !s.is(digits, classDigit) {
		return i
	}
	return s.skip(digits, classDigit)
}
