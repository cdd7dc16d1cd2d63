// Package cxx finds the asm statements of a C or C++ text and takes them apart.
//
// It reads tokens only. It parses no declarations, expands no macros and opens no includes,
// so whatever would need that is reported as unknown. It knows nothing of PTX.
package cxx

import "strings"

// Site is one asm statement and its surroundings.
type Site struct {
	Span                 // from the keyword to the closing parenthesis
	Condition *Condition // under which it is compiled; nil for always
	Function  *Function  // nil outside any function
	InMacro   bool       // it stands in the body of a #define
	MayBeName bool       // it follows a declarator, as in: int f() asm("name");
}

// Scan returns the asm statements of text, in order.
func Scan(text string) []Site {
	if !strings.Contains(text, "asm") {
		return nil
	}
	s := scanner{lexer: newLexer(text)}
	s.run(endOfText)
	return s.sites
}

type scanner struct {
	lexer
	nesting
	sites    []Site
	groups   []openGroup
	previous token
	inMacro  bool
}

// nesting is where the scanner stands among braces and parentheses. Each branch of an #if
// starts from the same nesting, since two branches often open the same function.
type nesting struct {
	function   *Function
	braces     int // open inside function
	parens     int
	headStart  int  // of the declaration or statement being read
	headIsCall bool // it has parentheses, so a brace after it opens a function
	headIsType bool // it declares a class or a namespace
	dispatch   int  // the depth of parens inside NV_IF_TARGET or its kin; 0 outside
}

// openGroup is an #if whose #endif is still to come.
type openGroup struct {
	before  nesting
	untaken *Condition // no branch so far was taken
	taken   *Condition // the current branch was
}

func (s *scanner) run(until tokenKind) {
	for t := s.next(); t.kind != until; t = s.next() {
		switch t.kind {
		case directive:
			s.directive(t)
			continue
		case word:
			s.word(t)
		case punctuation:
			s.punctuation(t)
		default:
		}
		s.previous = t
	}
	if s.function != nil {
		s.function.End = s.at
	}
}

func (s *scanner) condition() *Condition {
	if len(s.groups) == 0 {
		return nil
	}
	return s.groups[len(s.groups)-1].taken
}

func (s *scanner) directive(t token) {
	name := directiveName(t.In(s.text))
	if name == "define" {
		s.macro()
		return
	}
	test := testOf(name, s.restOfDirective())
	switch role := roleOf(name); {
	case role == opensGroup:
		outer := s.condition()
		group := openGroup{s.nesting, outer.and(test, false), outer.and(test, true)}
		if s.isIncludeGuard(test) {
			group.taken = outer
		}
		s.groups = append(s.groups, group)
	case len(s.groups) == 0:
	case role == nextBranch:
		group := &s.groups[len(s.groups)-1]
		group.taken, group.untaken = group.untaken.and(test, true), group.untaken.and(test, false)
		s.restore(group.before)
	case role == closesGroup:
		s.groups = s.groups[:len(s.groups)-1]
	}
}

func (s *scanner) restore(before nesting) {
	if s.function != nil && s.function != before.function {
		s.function.End = s.at
	}
	s.nesting = before
}

// isIncludeGuard reports whether test is "X is not defined" and the next line defines X.
func (s *scanner) isIncludeGuard(test test) bool {
	if !test.negated || len(test.tokens) != 2 || test.tokens[0] != "defined" {
		return false
	}
	ahead := s.lexer
	t := ahead.next()
	return t.kind == directive && directiveName(t.In(s.text)) == "define" && ahead.next().In(s.text) == test.tokens[1]
}

// macro scans the body of a #define, whose brackets have no bearing on the code around it.
func (s *scanner) macro() {
	outer, previous := s.nesting, s.previous
	s.nesting, s.previous, s.inMacro = nesting{headStart: s.at}, token{}, true
	s.run(endOfLine)
	s.nesting, s.previous, s.inMacro = outer, previous, false
}

func (s *scanner) word(t token) {
	switch t.In(s.text) {
	case "asm", "__asm", "__asm__":
		s.statement(t)
	case "namespace", "struct", "class", "union", "enum":
		s.headIsType = s.headIsType || s.parens == 0 && !s.inTemplateHead(t)
	case "__CUDA_ARCH__":
		if s.function != nil {
			s.function.testsArch = true
		}
	}
}

// inTemplateHead tells the class of template <class T> from one that starts a class.
func (s *scanner) inTemplateHead(keyword token) bool {
	if c := s.punctuationOf(s.previous); c == '<' || c == ',' {
		return true
	}
	ahead := s.lexer
	return keyword.In(s.text) == "class" && s.punctuationOf(ahead.next()) == '.'
}

func (s *scanner) punctuation(t token) {
	switch s.text[t.Start] {
	case '(':
		s.parens++
		s.headIsCall = true
		if s.dispatch == 0 && isTargetDispatch(s.previous.In(s.text)) {
			s.dispatch = s.parens
		}
	case ')':
		s.parens = max(0, s.parens-1)
		if s.parens < s.dispatch {
			s.dispatch = 0
		}
	case '{':
		s.openBrace(t)
	case '}':
		s.closeBrace(t)
	case ';':
		s.startHead(t.End)
	}
}

func isTargetDispatch(macro string) bool {
	return strings.HasPrefix(macro, "NV_IF_") || strings.HasPrefix(macro, "NV_DISPATCH_")
}

func (s *scanner) openBrace(t token) {
	switch {
	case s.function != nil:
		s.braces++
	case s.parens > 0:
		return // a default argument, as in: f(T x = {})
	case s.headIsCall && !s.headIsType:
		s.function, s.braces = &Function{Span: Span{s.headStart, t.End}, text: s.text, body: t.Start}, 1
	}
	s.startHead(t.End)
}

func (s *scanner) closeBrace(t token) {
	if s.function == nil && s.parens > 0 {
		return
	}
	if s.function != nil {
		if s.braces--; s.braces == 0 {
			s.function.End = t.End
			s.nesting = nesting{}
		}
	}
	s.startHead(t.End)
}

func (s *scanner) startHead(at int) {
	s.headStart, s.headIsCall, s.headIsType = at, false, false
	if s.function == nil {
		s.parens = 0
	}
}

func (s *scanner) statement(keyword token) {
	ahead := s.lexer
	end, hasDirectives, ok := statementEnd(&ahead)
	if !ok {
		return
	}
	condition := s.condition()
	if s.inMacro || s.dispatch > 0 || s.function != nil && s.function.testsArch {
		condition = condition.and(unknownTest, true)
	}
	s.sites = append(s.sites, Site{
		Span:      Span{keyword.Start, end},
		Condition: condition,
		Function:  s.function,
		InMacro:   s.inMacro,
		MayBeName: s.followsDeclarator(),
	})
	if !hasDirectives {
		s.at = end
	}
}

func (s *scanner) followsDeclarator() bool {
	c, text := s.punctuationOf(s.previous), s.previous.In(s.text)
	return c == ')' || c == ']' || s.previous.kind == word && text != "else" && text != "do"
}
