package syntax

func (p *parser) startsOperand() bool {
	switch p.tok {
	case ';', '}', '@', tEOF, tKeyword:
		return false
	default:
		return true
	}
}

// operand = named | "_" [ pair ] | vector [ pair ] | address | list | ( "!" | "-" ) selected | value .
func (p *parser) operand(inCall bool) {
	first := len(p.nodes)
	switch p.tok {
	case tName:
		p.named()
	case '_':
		p.leaf(Sink)
		p.pair(first)
	case '{':
		p.vector()
		p.pair(first)
	case '[':
		p.address()
	case '!', '-':
		if p.peek().tok != tName {
			p.value()
			return
		}
		p.open(Unary)
		p.nodes[first].operator = p.tok
		p.next()
		p.selected()
		p.close(first)
	case '(':
		if inCall {
			p.list()
		} else {
			p.value()
		}
	default:
		p.value()
	}
}

// named = name [ keyword | pair | offset | "[" location "]" ] .
func (p *parser) named() {
	first := len(p.nodes)
	p.leaf(Name)
	switch p.tok {
	case tKeyword:
		p.selector(first)
	case '|':
		p.pair(first)
	case '+', '-':
		p.offset(first)
	case '[':
		p.wrap(first, Element)
		p.next()
		p.location()
		p.expect(']')
		p.unified()
		p.close(first)
	}
}

// selected = name [ keyword ] .
func (p *parser) selected() {
	first := len(p.nodes)
	p.leaf(Name)
	if p.tok == tKeyword {
		p.selector(first)
	}
}

func (p *parser) selector(first int) {
	p.wrap(first, Selector)
	p.leaf(Keyword)
	p.close(first)
}

// pair = "|" ( name | "_" ) .
func (p *parser) pair(first int) {
	if !p.accept('|') {
		return
	}
	p.wrap(first, Pair)
	if p.tok == '_' {
		p.leaf(Sink)
	} else {
		p.expectLeaf(tName, "a predicate register")
	}
	p.close(first)
}

// offset = "+" constant .
func (p *parser) offset(first int) {
	if p.tok != '+' && p.tok != '-' {
		return
	}
	isMinus, after, earlier := p.tok == '-', p.previousEnd, p.fault
	p.accept('+')
	p.wrap(first, Binary)
	p.nodes[first].operator = '+'
	p.constant()
	// In "a - b" the name is at fault, and no sign would help.
	if isMinus && !p.failed && earlier.reason == noFault {
		p.fault = fault{reason: minusOffset, after: uint32(after)}
	}
	p.close(first)
}

// location = name [ offset ] | constant .
func (p *parser) location() {
	switch first := len(p.nodes); {
	case p.tok == tName:
		p.leaf(Name)
		p.offset(first)
	case p.startsConstant():
		p.constant()
	default:
		p.fail("a register, variable or constant")
	}
}

// address = "[" location { "," ( selected | vector | value ) } "]" [ ".unified" ] .
func (p *parser) address() {
	address := p.open(Address)
	p.next()
	p.location()
	for p.accept(',') {
		if p.tok == '{' {
			p.vector()
		} else {
			p.element()
		}
	}
	p.expect(']')
	p.unified()
	p.close(address)
}

func (p *parser) unified() {
	if p.tok == tKeyword && p.text() == ".unified" {
		p.leaf(Keyword)
	}
}

// vector = "{" element { "," element } "}" .
func (p *parser) vector() {
	vector := p.open(Vector)
	p.next()
	for more := true; more; more = p.accept(',') {
		p.element()
	}
	p.endList('}')
	p.close(vector)
}

// list = "(" [ operand { "," operand } ] ")" .
func (p *parser) list() {
	list := p.open(List)
	p.next()
	for more := p.tok != ')'; more; more = p.accept(',') {
		p.operand(false)
	}
	p.endList(')')
	p.close(list)
}

// element = selected | "_" | value .
func (p *parser) element() {
	switch p.tok {
	case tName:
		p.selected()
	case '_':
		p.leaf(Sink)
	default:
		p.value()
	}
}

// value = float32 | constant .
func (p *parser) value() {
	switch {
	case p.tok == tFloat32:
		p.leaf(Float)
	case p.startsConstant():
		p.constant()
	default:
		p.fail("an operand")
	}
}
