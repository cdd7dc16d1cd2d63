package syntax

import (
	"slices"
	"strings"
)

// maxNesting bounds the depth of one expression or initial value.
const maxNesting = 256

// parser reads the statements of one chunk. Its methods follow the grammar of
// ptxas. After a failure the scanner yields only tEOF, so every production
// unwinds by itself and leaves the part that it had read.
type parser struct {
	scanner
	nodes   []node
	faults  []fault
	banners []Span
	depth   int

	fault  fault   // the first one in this statement
	failed bool    // the statement was abandoned
	resume scanner // at the token that it failed on
}

// statement = instruction | label | "{" | "}" | directive | function | variable .
func (p *parser) statement() {
	switch p.tok {
	case tName:
		if p.atLabel() {
			label := p.open(Label)
			p.leaf(Name)
			p.next()
			p.close(label)
		} else {
			p.instruction()
		}
	case '@':
		p.instruction()
	case '{':
		p.leaf(BlockOpen)
	case '}':
		p.leaf(BlockClose)
	case tKeyword:
		p.dottedStatement()
	case tDwarf:
		p.dwarf()
	case tBadCharacter, ';':
		p.note(unexpected, "a statement")
		for p.tok == ';' && p.at(p.end) == ';' {
			p.end++
		}
		p.leaf(Bad)
	default:
		bad := p.open(Bad)
		p.fail("a statement")
		p.close(bad)
	}
}

func (p *parser) atLabel() bool {
	return p.at(p.end) != '.' && p.peek().tok == ':'
}

// instruction = [ "@" [ "!" ] name ] opcode [ operand { "," operand } ] ";" .
func (p *parser) instruction() {
	instruction := p.open(Instruction)
	if p.tok == '@' {
		guard := p.open(Guard)
		p.next()
		if p.accept('!') {
			p.nodes[guard].operator = '!'
		}
		p.expectLeaf(tName, "a predicate register")
		p.close(guard)
	}
	isCall := p.text() == "call"
	p.opcode()
	if p.startsOperand() {
		for more := true; more; more = p.accept(',') {
			p.operand(isCall)
		}
	}
	p.semicolon()
	p.close(instruction)
}

// opcode = name { modifier } .
func (p *parser) opcode() {
	if p.tok != tName {
		p.fail("an opcode")
		return
	}
	opcode := p.open(Opcode)
	for p.at(p.end) == '.' && p.is(p.end+1, classWord) {
		if p.end = p.keywordEnd(p.end); p.at(p.end) == '[' && strings.HasSuffix(p.text(), ".const") {
			p.skipBank()
		}
	}
	for p.next(); p.tok == tKeyword && (!p.startsLine || !neverModifier(p.text())); {
		p.next()
	}
	if p.tok == '.' || p.tok == ':' && p.start == p.previousEnd {
		p.fail("a modifier, such as .u32 or .shared::cta")
	}
	p.close(opcode)
}

// skipBank takes the [2] of ld.const[2].u32, from before PTX 2.2.
func (p *parser) skipBank() {
	if end := p.skip(p.end+1, classDigit); p.at(end) == ']' && p.at(end+1) == '.' {
		p.end = end + 1
	}
}

// neverModifier keeps `ret` without its semicolon from swallowing the next line.
func neverModifier(word string) bool {
	return word == ".reg" || word == ".loc" || word == ".pragma"
}

func (p *parser) semicolon() {
	if !p.accept(';') {
		p.failAs(noSemicolon, "")
	}
}

func (p *parser) open(kind Kind) int {
	p.nodes = append(p.nodes, node{start: uint32(p.start), kind: kind})
	return len(p.nodes) - 1
}

// wrap opens a node around the one at first, which is already complete.
func (p *parser) wrap(first int, kind Kind) {
	p.nodes = slices.Insert(p.nodes, first, node{start: p.nodes[first].start, kind: kind})
}

func (p *parser) close(id int) {
	n := &p.nodes[id]
	n.end, n.size = max(n.start, uint32(p.previousEnd)), uint32(len(p.nodes)-id)
}

func (p *parser) leaf(kind Kind) {
	p.nodes = append(p.nodes, node{start: uint32(p.start), end: uint32(p.end), size: 1, kind: kind})
	p.next()
}

func (p *parser) peek() scanner {
	ahead := p.scanner
	ahead.next()
	return ahead
}

func (p *parser) accept(t token) bool {
	if p.tok != t {
		return false
	}
	p.next()
	return true
}

// expect takes a piece of punctuation.
func (p *parser) expect(t token) {
	if !p.accept(t) {
		p.failAs(noPunctuation, t.spelling())
	}
}

// endList takes the bracket after a list. Another item there lacks its comma.
func (p *parser) endList(bracket token) {
	if p.tok == tName || p.tok == tInteger || p.tok == tFloat || p.tok == tFloat32 {
		p.failAs(noPunctuation, ",")
	}
	p.expect(bracket)
}

func (p *parser) expectLeaf(t token, what string) {
	if p.tok == t {
		p.leaf(t.kind())
	} else {
		p.fail(what)
	}
}

// descend reports whether one more level of nesting is allowed.
func (p *parser) descend() bool {
	if p.depth++; p.depth > maxNesting {
		p.failAs(tooDeep, "")
	}
	return !p.failed
}

func (p *parser) fail(expected string) { p.failAs(unexpected, expected) }

func (p *parser) failAs(why reason, expected string) {
	if p.failed {
		return
	}
	p.note(why, expected)
	p.failed, p.resume = true, p.scanner
	end := p.previousEnd
	p.scanner = scanner{src: p.src[:end], start: end, end: end, previousEnd: end}
}

// note records a mistake at the current token and lets the statement go on.
func (p *parser) note(why reason, expected string) {
	if p.fault.reason == noFault {
		p.fault = fault{reason: why, expected: expected, after: uint32(p.previousEnd)}
	}
}
