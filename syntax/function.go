package syntax

import "strings"

// function = { keyword } ( ".entry" | ".func" ) [ attribute ] [ parameters ] name [ parameters ] { tuning } [ ";" ] .
func (p *parser) function(header int) {
	p.nodes[header].kind = Function
	isKernel := p.text() == ".entry"
	isExtern := strings.HasPrefix(p.src[p.nodes[header].start:], ".extern")
	p.leaf(Keyword)
	if p.tok == tKeyword && p.text() == ".attribute" {
		p.attribute()
	}
	if p.tok == '(' {
		if isKernel {
			p.note(unexpected, "the kernel's name: a kernel returns nothing")
		}
		p.parameters(Results)
	}
	p.expectLeaf(tName, "a function name")
	p.signatureTail()
	switch {
	case p.accept(';'):
	case p.tok == '{', isKernel && p.tok == tKeyword && p.text() == ".pragma":
		p.nodes[header].hasBody = true
	case !isExtern && p.startsBodyStatement():
		p.note(noPunctuation, "{")
		p.nodes[header].hasBody = true
	case p.tok != tKeyword && p.tok != tEOF && p.tok != tDwarf && !isExtern:
		p.failAs(noPunctuation, "{")
	}
	p.close(header)
}

// startsBodyStatement tells a forgotten "{" from a prototype, whose semicolon is optional.
func (p *parser) startsBodyStatement() bool {
	if p.tok == tKeyword {
		word := p.text()
		return word == ".reg" || word == ".local" || word == ".loc"
	}
	return p.startsLine && (p.tok == tName || p.tok == '@')
}

func (p *parser) signatureTail() {
	if p.tok == '(' || p.tok == tKeyword && p.text() == ".param" {
		p.parameters(Parameters)
	}
	for p.tok == tKeyword && p.atTuning() {
		p.tuning()
	}
}

// atTuning also takes a misspelt directive, so that the header stays whole.
func (p *parser) atTuning() bool {
	word := p.text()
	if _, known := tuningOperands[word]; known {
		return true
	}
	next := p.peek().tok
	return !isDirective(word) && word != ".align" && (next == tInteger || next == '{')
}

// tuningOperands is how many integers each directive of a function header takes at most.
var tuningOperands = map[string]int{
	".maxntid": 3, ".reqntid": 3, ".reqnctapercluster": 3,
	".maxnreg": 1, ".minnctapersm": 1, ".maxnctapersm": 1, ".maxclusterrank": 1, ".minperctamemory": 1,
	".abi_preserve": 1, ".abi_preserve_control": 1, ".local_maxnreg": 1,
	".noreturn": 0, ".explicitcluster": 0, ".blocksareclusters": 0, ".language": 0,
}

// tuning = keyword [ integer { "," integer } ] | ".language" ( string | integer ) { "," ( string | integer ) } .
func (p *parser) tuning() {
	directive, word := p.open(Directive), p.text()
	most, known := tuningOperands[word]
	if !known {
		p.note(unknownDirective, "")
	}
	p.leaf(Keyword)
	switch {
	case word == ".language":
		for more := true; more; more = p.accept(',') {
			if p.tok == tString {
				p.leaf(String)
			} else {
				p.integer()
			}
		}
	case !known && p.tok == tInteger:
		p.integers()
	case most > 0:
		for p.integer(); most > 1 && p.accept(','); most-- {
			p.integer()
		}
	}
	p.close(directive)
}

// parameters = "(" [ parameter { "," parameter } ] ")" .
//
// A broken parameter is skipped, so that the others and the body keep working.
func (p *parser) parameters(kind Kind) {
	list := p.open(kind)
	if !p.accept('(') {
		p.note(noPunctuation, "(")
	}
	for more := p.tok != ')'; more; more = p.moreParameters() {
		p.parameter()
		if p.tok != ',' && p.tok != ')' && !p.atParameter() && p.tok != '{' {
			p.fail(`"," or ")"`)
		}
		if p.failed {
			p.skipParameter()
		}
	}
	if !p.accept(')') {
		p.note(noPunctuation, ")")
	}
	p.close(list)
}

func (p *parser) moreParameters() bool {
	if p.atParameter() {
		p.note(noPunctuation, ",")
		return true
	}
	return p.accept(',')
}

func (p *parser) atParameter() bool {
	return p.tok == tKeyword && (p.text() == ".param" || p.text() == ".reg")
}

func (p *parser) skipParameter() {
	p.scanner, p.failed = p.resume, false
	for ; !p.atParameter(); p.next() {
		switch p.tok {
		case ',', ')', '{', '}', ';', tEOF, tOpenComment:
			return
		}
	}
}

// parameter = attribute { attribute } ( name | "_" ) [ dimension ] .
func (p *parser) parameter() {
	if p.tok != tKeyword {
		p.fail("a parameter, such as .param .u64 name")
		return
	}
	parameter := p.open(Variable)
	for p.attribute(); p.tok == tKeyword && (!p.startsLine || !p.atParameter()); {
		p.attribute()
	}
	if p.tok == tName || p.tok == '_' {
		declarator := p.open(Declarator)
		p.leaf(p.tok.kind())
		if p.tok == '[' {
			p.dimension()
		}
		p.close(declarator)
	} else {
		p.fail("a parameter name")
	}
	p.close(parameter)
}
