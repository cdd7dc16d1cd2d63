package syntax

// declaration reads a function header or a variable. Which attributes may
// stand before the name, and in what order, is for the caller to judge: a
// declaration with a misspelt type still declares its names.
//
// variable = attribute { attribute } [ declarator { "," declarator } ] ";" .
func (p *parser) declaration() {
	declaration := p.open(Variable)
	for p.tok == tKeyword {
		if word := p.text(); word == ".entry" || word == ".func" {
			p.function(declaration)
			return
		}
		p.attribute()
	}
	for more := p.tok != ';'; more; more = p.accept(',') {
		p.declarator()
	}
	p.semicolon()
	p.close(declaration)
}

// attribute = ".align" integer | ".const" "[" integer "]" | ".attribute" "(" property { "," property } ")" | keyword .
func (p *parser) attribute() {
	first, word := len(p.nodes), p.text()
	p.leaf(Keyword)
	switch {
	case word == ".align":
		p.wrap(first, Directive)
		p.integer()
	case word == ".const" && p.accept('['):
		p.wrap(first, Directive)
		p.integer()
		p.expect(']')
	case word == ".attribute":
		p.wrap(first, Directive)
		p.expect('(')
		for more := true; more; more = p.accept(',') {
			p.property()
		}
		p.expect(')')
	default:
		return
	}
	p.close(first)
}

// property = keyword [ "(" integer { "," integer } ")" ] .
func (p *parser) property() {
	property := p.open(Directive)
	p.expectLeaf(tKeyword, ".managed or .unified")
	if p.accept('(') {
		p.integers()
		p.expect(')')
	}
	p.close(property)
}

// declarator = name ( "<" integer ">" | { dimension } [ "=" initial ] ) .
func (p *parser) declarator() {
	if p.tok != tName {
		p.fail("a name")
		return
	}
	declarator := p.open(Declarator)
	p.leaf(Name)
	if p.tok == '<' {
		p.count()
	} else {
		for p.tok == '[' {
			p.dimension()
		}
		if p.tok == '=' {
			initializer := p.open(Initializer)
			p.next()
			p.initial()
			p.close(initializer)
		}
	}
	p.close(declarator)
}

func (p *parser) count() {
	count := p.open(Count)
	p.next()
	p.integer()
	p.expect('>')
	p.close(count)
}

// dimension = "[" [ integer ] "]" .
func (p *parser) dimension() {
	dimension := p.open(Dimension)
	p.next()
	if p.tok != ']' {
		p.integer()
	}
	p.expect(']')
	p.close(dimension)
}

// initial = "{" [ initial { "," initial } ] "}" | field | reference | mask | value .
func (p *parser) initial() {
	switch {
	case p.tok == '{':
		if !p.descend() {
			return
		}
		vector := p.open(Vector)
		p.next()
		for more := p.tok != '}'; more; more = p.accept(',') {
			p.initial()
		}
		p.endList('}')
		p.close(vector)
		p.depth--
	case p.tok == tName && p.peek().tok == '=':
		p.field()
	case p.tok == tInteger && p.at(p.end) != ',' && p.peek().tok == '(':
		p.mask()
	default:
		p.reference()
	}
}

// field = word "=" ( word | value ) .
func (p *parser) field() {
	field := p.open(Field)
	p.leaf(Keyword)
	p.next()
	if p.tok == tName {
		p.leaf(Keyword)
	} else {
		p.value()
	}
	p.close(field)
}

// mask = integer "(" reference ")" .
func (p *parser) mask() {
	mask := p.open(Apply)
	p.leaf(Integer)
	p.next()
	p.reference()
	p.expect(')')
	p.close(mask)
}

// reference = ( name | "generic" "(" name ")" ) [ offset ] | value .
func (p *parser) reference() {
	first := len(p.nodes)
	switch {
	case p.tok == tName && p.text() == "generic" && p.peek().tok == '(':
		p.open(Apply)
		p.leaf(Keyword)
		p.next()
		p.expectLeaf(tName, "a variable")
		p.expect(')')
		p.close(first)
		p.offset(first)
	case p.tok == tName:
		p.leaf(Name)
		p.offset(first)
	case p.tok == tFloat32 || p.startsConstant():
		p.value()
	default:
		p.fail("an initial value")
	}
}

func (p *parser) integer() { p.expectLeaf(tInteger, "an integer") }

func (p *parser) integers() {
	for more := true; more; more = p.accept(',') {
		p.integer()
	}
}
