package cxx

import "github.com/ptx-lsp/ptx-lsp/internal/inline/host"

// Statement is an asm statement taken apart. Its spans count from the keyword.
type Statement struct {
	Keyword  Span
	Volatile bool // also with a macro for a qualifier, which may stand for volatile
	Pieces   []Piece
	Operands []Operand // outputs, then inputs, as the template numbers them
	Clobbers []Text
	Colons   int
	Closed   bool // the closing parenthesis is there
	LastEnd  int  // the end of the last token before it

	// MoreOperands and MoreClobbers say that a macro may add to the list.
	MoreOperands, MoreClobbers bool
}

// Piece is a part of the template: a string literal, or a macro whose text is unknown.
type Piece struct {
	Span
	Macro bool
}

// Text is the value of one or more adjacent string literals.
type Text struct {
	Span
	Value string
}

// Operand is one [name] "constraint" (expression).
type Operand struct {
	Span
	Name       string
	Constraint Text
	Expression Span // inside the parentheses; empty where they are missing
	Output     bool
	NoComma    bool // no comma parts it from the operand before
}

type parser struct {
	text   string
	tokens []token
	Statement
}

// statement = keyword { qualifier } "(" template [ ":" operands [ ":" operands [ ":" clobbers ] ] ] ")" .
func parse(text string, tokens []token) Statement {
	p := parser{text: text, tokens: tokens}
	p.Keyword = p.take().Span
	for p.peek().kind == word {
		qualifier := p.take().In(text)
		p.Volatile = p.Volatile || qualifier != "inline" && qualifier != "const"
	}
	p.accept('(')
	p.template()
	for p.accept(':') {
		switch p.Colons++; p.Colons {
		case 1, 2:
			p.operands()
		case 3:
			p.clobbers()
		}
		p.skipSection()
	}
	p.Closed = p.sees(')')
	if last := len(p.Pieces) - 1; p.Colons == 0 && last >= 0 && p.Pieces[last].Macro {
		p.MoreOperands = true
	}
	p.MoreClobbers = p.MoreClobbers || p.MoreOperands && p.Colons < 3
	return p.Statement
}

func (p *parser) peek() token {
	if len(p.tokens) == 0 {
		return token{}
	}
	return p.tokens[0]
}

func (p *parser) take() token {
	t := p.peek()
	if len(p.tokens) > 0 {
		p.tokens, p.LastEnd = p.tokens[1:], t.End
	}
	return t
}

func (p *parser) sees(c byte) bool {
	t := p.peek()
	return t.kind == punctuation && p.text[t.Start] == c
}

func (p *parser) accept(c byte) bool {
	if !p.sees(c) {
		return false
	}
	p.take()
	return true
}

func (p *parser) atSectionEnd() bool { return len(p.tokens) == 0 || p.sees(':') || p.sees(')') }

// skipBalanced passes one token, or a parenthesis and all that it encloses.
func (p *parser) skipBalanced() {
	for depth := 0; len(p.tokens) > 0; {
		if p.sees('(') {
			depth++
		} else if p.sees(')') {
			depth--
		}
		if p.take(); depth <= 0 {
			return
		}
	}
}

func (p *parser) skipSection() {
	for !p.atSectionEnd() {
		p.skipBalanced()
	}
}

// template = { string | macro } .
func (p *parser) template() {
	for !p.atSectionEnd() {
		first := p.peek()
		if first.kind == str {
			p.Pieces = append(p.Pieces, Piece{Span: p.take().Span})
			continue
		}
		for !p.atSectionEnd() && p.peek().kind != str {
			p.skipBalanced()
		}
		p.Pieces = append(p.Pieces, Piece{Span{first.Start, p.LastEnd}, true})
	}
}

// operands = [ operand { [ "," ] operand } ] .
// After a macro the numbers of the operands are unknown, so the list stops there.
func (p *parser) operands() {
	noComma := false
	for !p.atSectionEnd() && !p.MoreOperands {
		operand, ok := p.operand()
		if !ok {
			p.MoreOperands = true
			return
		}
		operand.Output, operand.NoComma = p.Colons == 1, noComma
		p.Operands = append(p.Operands, operand)
		noComma = !p.accept(',')
	}
}

// operand = [ "[" name "]" ] text [ "(" expression ")" ] .
func (p *parser) operand() (operand Operand, ok bool) {
	operand.Start = p.peek().Start
	if p.accept('[') {
		operand.Name = p.take().In(p.text)
		p.accept(']')
	}
	if p.peek().kind != str {
		return operand, false
	}
	operand.Constraint = p.adjacentStrings()
	if p.sees('(') {
		start := p.peek().End
		p.skipBalanced()
		operand.Expression = Span{start, max(start, p.LastEnd-1)}
	} else if !p.atSectionEnd() && !p.sees(',') {
		return operand, false
	}
	operand.End = p.LastEnd
	return operand, true
}

// clobbers = [ text { "," text } ] .
func (p *parser) clobbers() {
	for p.peek().kind == str {
		p.Clobbers = append(p.Clobbers, p.adjacentStrings())
		p.accept(',')
	}
	p.MoreClobbers = !p.atSectionEnd()
}

func (p *parser) adjacentStrings() Text {
	text := Text{Span: p.peek().Span}
	var value host.Text
	for p.peek().kind == str {
		addLiteral(&value, p.text, p.take().Span)
	}
	text.Value, text.End = value.String(), p.LastEnd
	return text
}
