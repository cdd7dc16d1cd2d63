package ide

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Hover explains a span of the text.
type Hover struct {
	Span    syntax.Span
	Text    Text
	Picture *Picture // nil for most
}

// A Picture goes with a hover, for the editors that can show one.
type Picture struct {
	Title  string
	Grids  func() []insight.Grid
	Sketch Text // what the other editors show, if the picture is small enough for text
}

// Hover explains what the cursor touches.
func (d Document) Hover(offset int) (Hover, bool) {
	path := d.file().Path(offset)
	if len(path) == 0 {
		return Hover{}, false
	}
	statement, leaf := path[0], path[len(path)-1]
	hover := Hover{Span: leaf.Span()}
	switch {
	case leaf.Kind() == syntax.Opcode:
		hover = d.hoverOpcode(statement, offset)
	case statement.Keyword() == ".loc" && !statement.Broken() && leaf.Kind() != syntax.Name:
		hover = Hover{Span: statement.Span(), Text: d.describeLoc(statement, leaf)}
	case statement.Keyword() == ".file" && leaf.Kind() != syntax.Keyword:
		hover = Hover{Span: statement.Span(), Text: d.describeFile(statement)}
	case leaf.Kind() == syntax.Name:
		hover.Text = d.describeName(mention{leaf, path[len(path)-2], statement})
	case leaf.Kind() == syntax.Keyword:
		hover.Text = d.describeKeyword(leaf, path[len(path)-2])
	case leaf.Kind() == syntax.Sink && statement.Kind() == syntax.Instruction:
		hover.Text = sentence("%v discards this result.", code("_"))
	case leaf.Kind() == syntax.Float && statement.Keyword() == ".version":
		hover.Text = Paragraphs(describeVersion(leaf.Text()), d.describeLowest())
	default:
		hover = d.hoverConstant(path)
	}
	if tile := d.HoverTile(offset); tile.Span != (syntax.Span{}) {
		hover = Hover{cmp.Or(hover.Span, tile.Span), Paragraphs(hover.Text, tile.Text), tile.Picture}
	}
	return hover, hover.Text.Plain != ""
}

func (d Document) describeName(m mention) Text {
	r, declared := d.resolve(m)
	if !declared {
		return d.describeSpecial(isa.LookupSpecial(m.name.Text()))
	}
	symbol, _ := r.Definition()
	if m.declares() {
		symbol, _ = d.lookup(m)
	}
	return d.describeSymbol(referent{symbol, r.member})
}

func (d Document) describeSymbol(r referent) Text {
	above, beside := d.commentOn(r.Declaration())
	source := declarationOf(r.Symbol)
	if above != "" {
		source = above + "\n" + source
	}
	if beside != "" {
		source += "  " + beside
	}
	return Paragraphs(describeMangled(r.Name()), codeBlock("ptx", source), d.summarize(r), d.describeString(r.Symbol))
}

func describeMangled(name string) Text {
	if readable := mangled.Full(name); readable != "" {
		return codeBlock("cpp", phrase.Clip(readable, 4*maxQuoted, "…"))
	}
	return Text{}
}

// summarize says in a sentence what kind of thing a symbol is.
func (d Document) summarize(r referent) Text {
	noun, space, link := phrase.Capitalized(r.Kind().String()), "", ": "
	if r.Kind() == index.Variable && isRegister(r.Symbol) {
		noun = "Register"
	} else if r.Kind() == index.Variable && r.Space() != "" {
		space = " in " + r.Space() + " space"
	}
	subject := Prose(noun + space)
	if count, _ := r.Range(); r.member != noMember {
		subject = sentence("%v %v%v", noun, code(r.String()), space)
	} else if count > 0 {
		first, last := referent{r.Symbol, 0}, referent{r.Symbol, count - 1}
		subject, link = sentence("%vs %v to %v%v", noun, code(first.String()), code(last.String()), space), ", each "
	}
	if owner, ok := r.Scope().Function(); ok && r.Kind() != index.Variable && owner.Name() != "" && !d.Fragment {
		subject = sentence("%v in %v", subject, code(mangled.Display(owner.Name())))
	}
	if _, defined := r.Definition(); !defined && isLinked(r.Symbol) {
		subject = sentence("%v, defined in another module", subject)
	}
	if contents := contentsOf(r.Symbol); contents != "" {
		return sentence("%v%v%v.", subject, link, contents)
	}
	return sentence("%v.", subject)
}

func contentsOf(symbol index.Symbol) string {
	element, known := isa.ParseType(symbol.Type())
	size := sizeOf(symbol)
	switch {
	case !known:
		return ""
	case len(symbol.Dimensions()) > 0:
		return cmp.Or(size, "an array of unstated size")
	case symbol.Vector() > 1:
		return "a vector of " + size
	case isRegister(symbol) || size == "":
		return element.Description()
	default:
		return element.Description() + ", " + size
	}
}

func (d Document) describeKeyword(keyword, parent syntax.Node) Text {
	word := keyword.Text()
	if parent.Kind() == syntax.Selector {
		return Paragraphs(describeSelector(word), d.describeName(mention{parent.Child(syntax.Name), parent, syntax.Node{}}))
	}
	text := d.describeWord(word)
	if word == ".version" {
		return Paragraphs(describeVersion(sem.Directive{Node: parent}.Argument(0).Text()), d.describeLowest(), text)
	}
	if _, isTarget := isa.ParseTarget(word); isTarget || word == ".target" {
		return Paragraphs(text, d.describeLowest())
	}
	return text
}

func describeSelector(word string) Text {
	if i := slices.Index([]string{".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"}, word); i >= 0 {
		return sentence("%v: the %v component.", code(word), [...]string{"first", "second", "third", "fourth"}[i%4])
	}
	if len(word) == 3 && isDigit(word[2]) && (word[1] == 'b' || word[1] == 'h') {
		bits := map[byte]int{'b': 8, 'h': 16}[word[1]]
		low := bits * int(word[2]-'0')
		return sentence("%v: bits %v to %v.", code(word), low, low+bits-1)
	}
	return Text{}
}
