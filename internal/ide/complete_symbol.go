package ide

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const (
	// maxNames bounds a list of names, which must be sent at every keystroke.
	maxNames = 100
	// minMembers is what each range may offer, however many others there are.
	minMembers = 10
)

// symbols adds the visible names, other than plain labels, that wanted admits
// and that fit what is typed. The nearest scope comes first.
func (c *completer) symbols(wanted func(index.Symbol) bool) {
	// An editor may only narrow a list that is not filtered already.
	c.incomplete = c.typed != ""
	stem, _, hasDigits := index.SplitMember(c.typed)
	matches := func(symbol index.Symbol) bool {
		if hasDigits && isRange(symbol) {
			return strings.HasSuffix(symbol.Name(), stem)
		}
		return c.matches(symbol.Name())
	}
	prefix := ""
	if strings.HasPrefix(c.typed, "%") {
		prefix = "%" // No name has one anywhere else.
	}
	var found []index.Symbol
	for scope, more := c.scope, true; more; scope, more = scope.Parent() {
		for symbol := range scope.SymbolsWithPrefix(prefix) {
			if symbol.Kind() == index.Label || !matches(symbol) || !wanted(symbol) {
				continue
			}
			if len(found) == maxNames {
				c.incomplete = true
				break
			}
			if isRange(symbol) || c.sees(symbol.Name(), symbol) {
				found = append(found, symbol)
			}
		}
	}
	singles := len(slices.DeleteFunc(slices.Clone(found), isRange))
	if c.preferred != nil {
		others := slices.DeleteFunc(slices.Clone(found), c.preferred)
		found = append(slices.DeleteFunc(found, func(s index.Symbol) bool { return !c.preferred(s) }), others...)
	}
	share := max(minMembers, (maxNames-singles)/max(1, len(found)-singles))
	for _, symbol := range found {
		if isRange(symbol) {
			c.members(symbol, share)
		} else {
			c.add(c.itemFor(symbol))
		}
	}
}

// labels adds the labels that fit what is typed. Of too many, it keeps those
// around the cursor, where most branches go.
func (c *completer) labels() {
	c.incomplete = c.typed != ""
	for scope, more := c.scope, true; more; scope, more = scope.Parent() {
		var found []index.Symbol
		ahead := 0
		for symbol := range scope.Symbols() {
			if symbol.Kind() != index.Label || !c.matches(symbol.Name()) {
				continue
			}
			if found = append(found, symbol); symbol.Span().Start > c.offset {
				ahead++
			}
			if ahead >= maxNames/2 && len(found) > maxNames {
				break
			}
		}
		if len(found) > maxNames {
			found, c.incomplete = found[len(found)-maxNames:], true
		}
		for _, label := range found {
			if c.sees(label.Name(), label) {
				c.add(c.itemFor(label))
			}
		}
	}
}

// sees reports whether name means symbol here: it is not hidden, repeated or declared later.
func (c *completer) sees(name string, symbol index.Symbol) bool {
	meant, ok := c.scope.Lookup(name, c.word.Start)
	return ok && meant == symbol
}

// matches is lenient about where the typed text stands in a name, so that
// BB0_3 finds $L__BB0_3, and saxpy finds _Z5saxpyifPfS_.
func (c *completer) matches(name string) bool {
	for ; len(name) >= len(c.typed); name = name[1:] {
		if c.typed == "" || name[0]|0x20 == c.typed[0]|0x20 && strings.EqualFold(name[:len(c.typed)], c.typed) {
			return true
		}
		if c.typed[0] == '%' {
			break
		}
	}
	return false
}

// members adds those of a range whose numbers start with the typed digits.
func (c *completer) members(symbol index.Symbol, most int) {
	count, _ := symbol.Range()
	stem, _, _ := index.SplitMember(c.typed)
	item := c.itemFor(symbol)
	for number := range numbersStartingWith(c.typed[len(stem):], count) {
		if most--; most < 0 {
			c.incomplete = true
			return
		}
		if item.Label = symbol.Name() + strconv.Itoa(number); c.sees(item.Label, symbol) {
			c.add(item)
		}
	}
}

// numbersStartingWith yields, in order, the numbers below limit whose digits start with these.
func numbersStartingWith(digits string, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		first, width := 0, limit
		if digits != "" {
			first, _ = strconv.Atoi(digits) // Too many digits give the largest int.
			width = 1
		}
		for ; first < limit; first, width = first*10, width*10 {
			for number := first; number < min(first+width, limit); number++ {
				if !yield(number) {
					return
				}
			}
			if first == 0 {
				return
			}
		}
	}
}

func (c *completer) itemFor(symbol index.Symbol) Item {
	item := Item{Label: symbol.Name(), Kind: VariableItem, Detail: typeOf(symbol)}
	item.Doc = func() Text { return c.describeSymbol(referent{symbol, noMember}) }
	switch {
	case isRegister(symbol):
		item.Kind = RegisterItem
	case isLabel(symbol):
		item.Kind = LabelItem
	case sem.IsFunction(symbol):
		item.Kind = FunctionItem
		if name := mangled.Display(symbol.Name()); name != symbol.Name() {
			item.Detail = name
		}
	}
	return item
}
