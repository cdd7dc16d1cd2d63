package ide

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Completions are the choices for one word, best first.
type Completions struct {
	Span       syntax.Span // what an item replaces; it holds the cursor and lies on one line
	Items      []Item
	Incomplete bool // typing on may bring items that are not here
}

// An Item is one choice.
type Item struct {
	Label  string
	Kind   ItemKind
	Detail string // one line
	// Doc, if not nil, words the documentation. Few items ever need theirs.
	Doc func() Text

	Insert  string // if it is not Label
	Snippet string // Insert with places to fill in, in the snippet syntax of TextMate; often empty
}

// An ItemKind says what an [Item] is.
type ItemKind uint8

// The kinds of items.
const (
	OpcodeItem ItemKind = iota
	ModifierItem
	TypeItem
	DirectiveItem
	RegisterItem
	VariableItem
	SpecialItem
	FunctionItem
	LabelItem
	ValueItem // a target or a version
	SnippetItem
)

// Complete returns what may be written at offset. Short fixed lists come whole,
// for the editor to filter; names are filtered by what is typed, and bounded.
func (d Document) Complete(offset int) Completions {
	at, ok := d.cursorAt(offset)
	if !ok {
		return Completions{}
	}
	c := completer{Document: d, cursor: at}
	switch kind := at.statement.Kind(); {
	case at.statement.Keyword() == ".version":
		c.versions()
	case at.typed != "" && isDigit(at.typed[0]):
	case kind == syntax.None:
		c.statementStart()
	case kind == syntax.Instruction:
		c.inInstruction()
	case kind == syntax.Directive:
		c.inDirective()
	default:
		c.inDeclaration()
	}
	replaced := c.replaced()
	c.preferWritten(c.file().Slice(replaced))
	return Completions{replaced, c.items, c.incomplete}
}

type completer struct {
	Document
	cursor
	items      []Item
	incomplete bool
	preferred  func(index.Symbol) bool // if not nil, the names to put first
}

func (c *completer) add(items ...Item) { c.items = append(c.items, items...) }

// replaced includes the rest of the word only if the word is whole. Otherwise
// that is a neighbour which the user is typing up against, as in `@%p|add`.
func (c *completer) replaced() syntax.Span {
	if c.typed == "" || c.offset < c.word.End && !c.isWhole(c.file().Slice(c.word)) {
		return syntax.Span{Start: c.word.Start, End: c.offset}
	}
	// Special registers are offered with their components, as in `%t|id.x`.
	if special := isa.LookupSpecial(c.file().Slice(c.word)); special != nil && special.Vector {
		return syntax.Span{Start: c.word.Start, End: c.word.End + len(c.modifiersAfterWord())}
	}
	return c.word
}

func (c *completer) isWhole(word string) bool {
	if _, declared := c.scope.Lookup(word, c.word.Start); declared || c.itemNamed(word) >= 0 {
		return true
	}
	if len(c.before) > 0 && c.statement.Kind() == syntax.Instruction {
		if op := isa.Lookup(c.instruction().opcode).Op; op != nil && c.isDotted() && slices.Contains(op.Modifiers(), word[1:]) {
			return true
		}
	}
	return isa.LookupSpecial(word) != nil || c.describeWord(word).Plain != "" || c.statement.Keyword() == ".version"
}

func (c *completer) itemNamed(label string) int {
	return slices.IndexFunc(c.items, func(item Item) bool { return item.Label == label })
}

// preferWritten puts a word that is already written out first, so that accepting changes nothing.
// Where that word may end the line and nothing goes on from it, there is no list to swallow Enter.
func (c *completer) preferWritten(word string) {
	i := c.itemNamed(word)
	if i < 0 {
		return
	}
	whole := c.items[i]
	c.items = slices.Delete(c.items, i, i+1)
	endsLine := whole.Kind == ValueItem && c.offset == c.word.End
	if endsLine && !slices.ContainsFunc(c.items, func(item Item) bool { return strings.HasPrefix(item.Label, c.typed) }) {
		c.items = nil
	} else {
		c.items = slices.Insert(c.items, 0, whole)
	}
}

func (c *completer) statementStart() {
	previous := c.file().StatementBefore(c.word.Start)
	inBody := c.Fragment || c.scope.Outermost().Kind() == index.FunctionScope
	switch {
	case c.typed == "" && previous.Exists() && previous.Span().End == c.offset && previous.Kind() == syntax.Label:
		// The colon of a label triggers completion, as that of .shared::cta must.
	case c.scope.Outermost().Kind() == index.SectionScope:
		c.types(dataTypes)
	case inBody && c.isDotted():
		c.bodyDirectives(previous.Kind() == syntax.Label)
	case inBody && strings.HasPrefix(c.typed, "%"):
	case inBody:
		c.opcodes()
		if c.typed == "" {
			c.bodyDirectives(previous.Kind() == syntax.Label)
		}
		if !c.Fragment {
			c.snippets(bodySnippets...)
		}
	default:
		c.moduleDirectives()
	}
}
