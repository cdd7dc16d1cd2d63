package syntax

// precedence is that of C, and zero for what is no binary operator.
var precedence = [128]uint8{
	tOr: 1, tAnd: 2, '|': 3, '^': 4, '&': 5, tEqual: 6, tNotEqual: 6,
	'<': 7, '>': 7, tLessEqual: 7, tGreaterEqual: 7, tShiftLeft: 8, tShiftRight: 8,
	'+': 9, '-': 9, '*': 10, '/': 10, '%': 10,
}

func (p *parser) startsConstant() bool {
	switch p.tok {
	case tInteger, tFloat, '(', '+', '-', '!', '~':
		return true
	default:
		return false
	}
}

// constant = binary [ "?" constant ":" constant ] .
func (p *parser) constant() {
	first := len(p.nodes)
	p.binary(1)
	if p.tok != '?' || !p.descend() {
		return
	}
	p.wrap(first, Conditional)
	p.next()
	p.constant()
	p.expect(':')
	p.constant()
	p.close(first)
	p.depth--
}

// binary = unary { operator unary } .
func (p *parser) binary(lowest uint8) {
	first, depth := len(p.nodes), p.depth
	p.unary()
	for precedence[p.tok] >= lowest && p.descend() {
		operator := p.tok
		p.wrap(first, Binary)
		p.nodes[first].operator = operator
		p.next()
		p.binary(precedence[operator] + 1)
		p.close(first)
	}
	p.depth = depth
}

// unary = literal | ( "+" | "-" | "!" | "~" ) unary | parenthesised .
func (p *parser) unary() {
	switch p.tok {
	case tInteger:
		p.leaf(Integer)
	case tFloat:
		p.leaf(Float)
	case '+', '-', '!', '~':
		if p.descend() {
			unary := p.open(Unary)
			p.nodes[unary].operator = p.tok
			p.next()
			p.unary()
			p.close(unary)
			p.depth--
		}
	case '(':
		if p.descend() {
			p.parenthesised()
			p.depth--
		}
	default:
		p.fail("a constant")
	}
}

// parenthesised = "(" type ")" unary | "(" ( float32 | constant ) ")" .
func (p *parser) parenthesised() {
	group := p.open(Group)
	p.next()
	switch p.tok {
	case tKeyword:
		p.nodes[group].kind = Cast
		p.leaf(Keyword)
		p.expect(')')
		p.unary()
	case tFloat32:
		p.leaf(Float)
		p.expect(')')
	default:
		p.constant()
		p.expect(')')
	}
	p.close(group)
}
