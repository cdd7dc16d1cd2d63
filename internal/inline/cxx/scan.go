package cxx

import (
	"cmp"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// site is one asm statement and its surroundings.
type site struct {
	Span                 // from the keyword to the closing parenthesis
	Condition *Condition // under which it is compiled; nil for always
	Function  *Function  // nil outside any function
	run       *int
	InMacro   bool // it stands in the body of a #define
	MayBeName bool // it follows a declarator, as in: int f() asm("name");

	module *host.Site // in place of all the above, for strings that hold a module
}

type scanner struct {
	lexer
	nesting
	sites    []site
	group    *openGroup
	previous token
	inMacro  bool

	horizon    int // how far it has looked ahead
	stringsEnd int // of the last run of strings that it has looked at for a module
	size       int // it stops at the first place from here on where a section may end

	// run stands for the function of the sites that have none in sight: those of one macro, or
	// those that follow each other in a file that is included into a body.
	run *int
}

// nesting is where the scanner stands among braces and parentheses. Each branch of an #if
// starts from the same nesting, since two branches often open the same function.
type nesting struct {
	function   *Function
	braces     int // open inside function
	parens     int
	headStart  int  // of the declaration or statement being read
	inHead     bool // that has a token
	headIsCall bool // it has parentheses, so a brace after it opens a function
	headIsType bool // it declares a class or a namespace
	dispatch   int  // the depth of parens inside NV_IF_TARGET or its kin; 0 outside
}

// openGroup is an #if whose #endif is still to come. It is immutable.
type openGroup struct {
	outer   *openGroup
	inCode  bool // it, or a group around it, opens inside a function or a declaration
	before  nesting
	untaken *Condition // no branch so far was taken
	taken   *Condition // the current branch was
}

func (s *scanner) scanUntil(until tokenKind) {
	for t := s.next(); t.kind != until; t = s.next() {
		if t.kind == directive {
			s.directive(t)
		} else {
			s.token(t)
		}
		if s.at >= s.size && s.mayEndSection() {
			return
		}
	}
	if s.function != nil {
		s.function.End = s.at
	}
}

func (s *scanner) token(t token) {
	s.inHead = true
	switch t.kind {
	case word:
		s.word(t)
	case punctuation:
		s.punctuation(t)
	case str:
		s.strings(t)
	default:
	}
	s.previous = t
}

// mayEndSection holds between two declarations, if the open groups are all that the rest depends on.
func (s *scanner) mayEndSection() bool {
	return !s.inCode() && !s.inMacro && s.run == nil && s.horizon <= s.at && (s.group == nil || !s.group.inCode)
}

func (n nesting) inCode() bool { return n.function != nil || n.inHead || n.dispatch > 0 }

func (s *scanner) condition() *Condition {
	if s.group == nil {
		return nil
	}
	return s.group.taken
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
		group := &openGroup{s.group, s.inCode() || s.group != nil && s.group.inCode, s.nesting, outer.and(test, false), outer.and(test, true)}
		if s.isIncludeGuard(test) {
			group.taken = outer
		}
		s.group = group
	case s.group == nil:
	case role == nextBranch:
		group := *s.group
		group.taken, group.untaken = group.untaken.and(test, true), group.untaken.and(test, false)
		s.group = &group
		s.restore(group.before)
	case role == closesGroup:
		s.group = s.group.outer
	}
}

func (s *scanner) restore(before nesting) {
	if s.function != nil && s.function != before.function {
		s.function.End = s.at
	}
	if s.nesting = before; !before.inCode() {
		s.headStart = s.at
	}
}

// isIncludeGuard reports whether test is "X is not defined" and the next line defines X.
func (s *scanner) isIncludeGuard(test test) bool {
	if !test.negated || len(test.tokens) != 2 || test.tokens[0] != "defined" {
		return false
	}
	ahead := s.lexer
	defer func() { s.lookedAhead(ahead) }()
	t := ahead.next()
	return t.kind == directive && directiveName(t.In(s.text)) == "define" && ahead.next().In(s.text) == test.tokens[1]
}

func (s *scanner) lookedAhead(l lexer) { s.horizon = max(s.horizon, l.at+1) }

// macro scans the body of a #define, whose brackets have no bearing on the code around it.
func (s *scanner) macro() {
	outer, previous, run := s.nesting, s.previous, s.run
	s.nesting, s.previous, s.inMacro, s.run = nesting{headStart: s.at}, token{}, true, nil
	s.scanUntil(endOfLine)
	s.nesting, s.previous, s.inMacro, s.run = outer, previous, false, run
}

func (s *scanner) word(t token) {
	if s.function != nil && s.isPastFunction(t) {
		s.function.End, s.nesting = s.headStart, nesting{headStart: s.headStart, inHead: true}
	}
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

// isPastFunction recognises the head of the next function after a brace at the margin, so that
// a brace which is not closed yet costs one function and not the rest of the file.
func (s *scanner) isPastFunction(t token) bool {
	if s.parens > 0 || s.headIsCall || s.headStart < 2 || s.text[s.headStart-2:s.headStart] != "\n}" {
		return false
	}
	word := t.In(s.text)
	return word == "template" || word == "inline" || word == "__global__" || isDeviceMark(word)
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
	s.headStart, s.inHead, s.headIsCall, s.headIsType = at, false, false, false
	if s.function == nil {
		s.parens = 0
	}
}

func (s *scanner) statement(keyword token) {
	ahead := s.lexer
	end, hasDirectives, ok := statementEnd(&ahead)
	s.lookedAhead(ahead)
	if !ok {
		return
	}
	condition := s.condition()
	if s.inMacro || s.dispatch > 0 || s.function != nil && s.function.testsArch {
		condition = condition.and(unknownTest, true)
	}
	if s.function != nil {
		s.run = nil
	} else if s.run == nil && !s.followsDeclarator() {
		s.run = new(int)
	}
	s.sites = append(s.sites, site{
		run:       cmp.Or(s.run, new(int)),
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

// strings looks for a module in the adjacent literals that start with first.
func (s *scanner) strings(first token) {
	if first.Start < s.stringsEnd {
		return
	}
	var pieces []Piece
	ahead, isMarked := s.lexer, false
	for t := first; t.kind == str || t.kind == word; t = ahead.next() {
		pieces, s.stringsEnd = append(pieces, Piece{t.Span, t.kind == word}), t.End
		if isMarked = isMarked || strings.Contains(t.In(s.text), host.ModuleMark); t.kind == word && ahead.passArguments() {
			s.stringsEnd = ahead.at
		}
	}
	if s.lookedAhead(ahead); !isMarked {
		return
	}
	text, _ := join(s.text, pieces)
	if text = host.AsEvidentlyFormatted(text); host.IsModule(text) && s.condition().Holds(noMacros) != False {
		s.sites = append(s.sites, site{module: new(host.ModuleSite(text))})
	}
}

func noMacros(string) (int64, Truth) { return 0, Unknown }

func (s *scanner) followsDeclarator() bool {
	c, text := s.punctuationOf(s.previous), s.previous.In(s.text)
	return c == ')' || c == ']' || s.previous.kind == word && text != "else" && text != "do"
}
