package syntax

import "regexp"

// dottedStatement reads a statement that starts with a keyword.
func (p *parser) dottedStatement() {
	word := p.text()
	if operands := directiveOperands(word); operands != nil && (!isDataType(word) || !p.atDeclarator()) {
		directive := p.open(Directive)
		p.leaf(Keyword)
		operands(p)
		p.close(directive)
		return
	}
	if _, isTuning := tuningOperands[word]; isTuning {
		p.tuning()
		return
	}
	if startsDeclaration(word) || p.peek().tok == tKeyword && !p.peek().startsLine || p.atDeclarator() {
		p.declaration()
		return
	}
	bad := p.open(Bad)
	p.failAs(unknownDirective, "")
	p.close(bad)
}

// directiveOperands returns the production for what follows a directive's keyword.
// Those without a semicolon end when their operands do: ptxas accepts `.loc 1 2 3 ret;`.
func directiveOperands(word string) func(*parser) {
	switch word {
	case ".loc":
		return (*parser).loc
	case ".b8", ".b16", ".b32", ".b64":
		return (*parser).data
	case ".version":
		return (*parser).version
	case ".target":
		return (*parser).target
	case ".address_size":
		return (*parser).integer
	case ".file":
		return (*parser).file
	case ".loc_intermediate":
		return (*parser).sourcePosition
	case ".section":
		return (*parser).section
	case ".nv_intermediate_source_section":
		return (*parser).embeddedSource
	case ".pragma":
		return (*parser).pragma
	case ".alias":
		return (*parser).alias
	case ".branchtargets", ".calltargets":
		return (*parser).targets
	case ".callprototype":
		return (*parser).prototype
	default:
		return nil
	}
}

func isDirective(word string) bool { return directiveOperands(word) != nil }

func isDataType(word string) bool {
	return word == ".b8" || word == ".b16" || word == ".b32" || word == ".b64"
}

func startsDeclaration(word string) bool {
	switch word {
	case ".reg", ".param", ".local", ".shared", ".global", ".const", ".tex", ".align", ".attribute",
		".visible", ".extern", ".weak", ".common", ".entry", ".func":
		return true
	default:
		return false
	}
}

// atDeclarator reports whether a declared name follows the current keyword, as in `.b32 x;`.
func (p *parser) atDeclarator() bool {
	ahead := p.peek()
	if ahead.tok != tName {
		return ahead.tok == ';' // ptxas accepts a declaration of nothing.
	}
	ahead.next()
	return ahead.tok == ';' || ahead.tok == '<' || ahead.tok == '[' || ahead.tok == '='
}

// version = major "." minor . Unlike other operands, it must be on the directive's line.
func (p *parser) version() {
	if p.startsLine || !versionNumber.MatchString(p.text()) {
		p.fail("a version, such as 8.0")
		return
	}
	p.leaf(Float)
}

var versionNumber = regexp.MustCompile(`^\d+\.\d+$`)

// target = word { "," word } .
func (p *parser) target() {
	for more := true; more; more = p.accept(',') {
		if p.tok == tName {
			p.leaf(Keyword)
		} else {
			p.fail("a target, such as sm_90")
		}
	}
}

// file = integer string [ "," integer [ "," integer ] ] .
func (p *parser) file() {
	p.expectLeaf(tInteger, "a file number")
	p.expectLeaf(tString, "a file name in quotes")
	for range 2 {
		if p.accept(',') {
			p.integer()
		}
	}
}

// loc = position [ "," "function_name" symbol [ "+" integer ] "," "inlined_at" position ] .
func (p *parser) loc() {
	p.sourcePosition()
	if !p.accept(',') {
		return
	}
	p.word("function_name")
	p.debugSymbol(false)
	p.expect(',')
	p.word("inlined_at")
	p.sourcePosition()
}

func (p *parser) sourcePosition() {
	p.expectLeaf(tInteger, "a file number")
	p.expectLeaf(tInteger, "a line number")
	p.expectLeaf(tInteger, "a column number")
}

func (p *parser) word(word string) {
	if p.text() == word {
		p.leaf(Keyword)
	} else {
		p.fail(word)
	}
}

func (p *parser) section() {
	p.expectLeaf(tKeyword, "a section name, such as .debug_info")
	if p.tok != '{' {
		p.failAs(noPunctuation, "{")
	}
}

// data = signed { "," signed } | symbol [ "+" integer | "-" name ] .
func (p *parser) data() {
	if p.tok == tName || p.tok == tKeyword && !isDataType(p.text()) {
		p.debugSymbol(true)
		return
	}
	for more := true; more; more = p.accept(',') {
		if p.tok != '-' {
			p.integer()
			continue
		}
		negative := p.open(Unary)
		p.nodes[negative].operator = '-'
		p.next()
		p.integer()
		p.close(negative)
	}
}

// symbol = name | keyword . A keyword names a section.
func (p *parser) debugSymbol(allowDifference bool) {
	first := len(p.nodes)
	if p.tok != tName && p.tok != tKeyword {
		p.fail("a label")
		return
	}
	p.leaf(p.tok.kind())
	operator := p.tok
	if operator != '+' && (operator != '-' || !allowDifference) {
		return
	}
	p.wrap(first, Binary)
	p.nodes[first].operator = operator
	if p.next(); operator == '+' {
		p.integer()
	} else {
		p.expectLeaf(tName, "a label")
	}
	p.close(first)
}

// embeddedSource = "{" { ".code_block" "{" { keyword ":" ( string | integer ) } rawText "}" } "}" .
func (p *parser) embeddedSource() {
	p.expect('{')
	for p.tok == tKeyword {
		p.word(".code_block")
		p.expect('{')
		for p.tok == tKeyword {
			p.leaf(Keyword)
			if p.expect(':'); p.tok == tString {
				p.leaf(String)
			} else {
				p.integer()
			}
		}
		p.expectLeaf(tRawText, ".source_begin")
		p.expect('}')
	}
	p.expect('}')
}

// pragma = string { "," string } ";" .
func (p *parser) pragma() {
	for more := true; more; more = p.accept(',') {
		p.expectLeaf(tString, "a string in quotes")
	}
	p.semicolon()
}

// alias = name "," name ";" .
func (p *parser) alias() {
	p.expectLeaf(tName, "the name of the alias")
	p.expect(',')
	p.expectLeaf(tName, "a function name")
	p.semicolon()
}

// targets = target { "," target } ";" , where target = name [ "<" integer ">" ] .
func (p *parser) targets() {
	for more := true; more; more = p.accept(',') {
		if p.expectLeaf(tName, "a name"); p.tok == '<' {
			p.count()
		}
	}
	p.semicolon()
}

// prototype = [ parameters ] "_" [ parameters ] { tuning } ";" .
func (p *parser) prototype() {
	if p.tok == '(' {
		p.parameters(Results)
	}
	p.expectLeaf('_', "_ in place of the function's name")
	p.signatureTail()
	p.semicolon()
}

// dwarf splits an @@DWARF line into its keyword and the rest, which is not PTX.
func (p *parser) dwarf() {
	directive, lineEnd := p.open(Directive), p.end
	p.nodes = append(p.nodes, node{start: uint32(p.start), end: uint32(p.start + len("@@DWARF")), size: 1, kind: Keyword})
	if rest := p.skip(p.start+len("@@DWARF"), classSpace); rest < lineEnd {
		p.nodes = append(p.nodes, node{start: uint32(rest), end: uint32(lineEnd), size: 1, kind: String})
	}
	p.next()
	p.close(directive)
}
