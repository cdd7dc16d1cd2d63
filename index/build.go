package index

import "github.com/ptx-lsp/ptx-lsp/syntax"

// maxDepth bounds how deep blocks nest, and with it the cost of a lookup.
const maxDepth = 1000

// builder pairs the braces and fills the tables. Where braces do not pair, it
// guesses so that the damage stays within one function.
type builder struct {
	*Index
	current int32 // scope
	depth   int   // of blocks in the current function or section
	surplus int   // "}" minus "{" in the entries ahead, up to the next definition
	horizon int32 // that definition's id
	lastOwn int32 // the last entry before the horizon that cannot be outside a function
}

// buildTables takes a guess at the number of scopes.
func (x *Index) buildTables(scopes int) {
	x.tables = &tables{firstID: make([]int32, len(x.outlines)+1)}
	x.scopes = append(make([]scope, 0, scopes+1), scope{parent: none, owner: none})
	for i, outline := range x.outlines {
		x.firstID[i+1] = x.firstID[i] + int32(len(*outline))
	}
	count := x.firstID[len(x.outlines)]
	b := builder{Index: x}
	x.places = make([]place, count)
	x.repeats, x.faults = map[int32]int32{}, map[int32]BraceFault{}
	x.directives, x.sourceFiles = map[string][]int32{}, map[int64]int32{}
	for chunk := range x.outlines {
		for id := x.firstID[chunk]; id < x.firstID[chunk+1]; id++ {
			x.places[id].chunk = int32(chunk)
		}
	}
	for id := range count {
		e := b.entry(id)
		if id == b.horizon {
			b.abandon(id)
			b.survey(id)
		} else if b.current != moduleScope && id > b.lastOwn && e.belongsToModule() && b.depth > 0 {
			b.abandon(id)
		}
		b.add(id, e)
		if x.places[id].scope = b.current; e.hasName() {
			b.count(id, e)
		}
	}
	b.abandon(count)
	x.scopes[moduleScope].past = count
	x.fillNames()
}

func (e *entry) startsDefinition() bool { return e.hasBody && e.isHeader() || e.kind == section }

func (e *entry) belongsToModule() bool {
	return e.isHeader() || e.kind == directive || e.kind == Variable && (e.linked || e.space >= firstModuleSpace)
}

// survey looks ahead to the next definition, which no scope can reach past.
func (b *builder) survey(from int32) {
	b.surplus, b.lastOwn = 0, from
	for b.horizon = from; b.horizon < int32(len(b.places)); b.horizon++ {
		e := b.entry(b.horizon)
		switch {
		case b.horizon > from && e.startsDefinition():
			return
		case e.kind == openBrace:
			b.surplus -= int(e.count)
		case e.kind == closeBrace:
			b.surplus++
		case e.belongsToModule() || e.kind == Parameter || e.kind == Result || e.kind == headerEnd:
			continue
		}
		b.lastOwn = b.horizon
	}
}

func (b *builder) add(id int32, e *entry) {
	switch e.kind {
	case openBrace:
		b.surplus += int(e.count)
		b.openBlock(id)
		b.depth += int(e.count) - 1
	case closeBrace:
		b.surplus--
		b.closeBlock(id)
	case Kernel, Function:
		b.push(FunctionScope, id)
		b.functions = append(b.functions, b.current)
	case headerEnd:
		if !e.hasBody && !b.bodyAfterSemicolon(id) {
			b.pop(id + 1)
		}
	case section:
		b.push(SectionScope, id)
		b.addDirective(id, e)
	case directive:
		b.addDirective(id, e)
	default:
	}
}

// bodyAfterSemicolon recognises `.entry k(); { ... }`.
func (b *builder) bodyAfterSemicolon(id int32) bool {
	if b.depth > 0 || int(id+1) == len(b.places) || b.entry(id+1).kind != openBrace {
		return false
	}
	b.faults[id+1], b.irregular = Stray, true
	return true
}

// count notes a name in its scope, ahead of [Index.fillNames].
func (b *builder) count(id int32, e *entry) {
	b.tableFor(id, e).size++
	home := &b.scopes[b.homeOf(id, e)]
	home.hasRanges = home.hasRanges || e.count != none
	if e.percent {
		if home.percent.past == 0 {
			home.percent.first = id
		}
		home.percent.past = id + 1
	}
}

func (b *builder) addDirective(id int32, e *entry) {
	b.directives[e.name] = append(b.directives[e.name], id)
	if e.name != ".file" {
		return
	}
	if number, err := b.statement(id).Child(syntax.Integer).Constant(); err == nil {
		if _, taken := b.sourceFiles[number.Int]; !taken {
			b.sourceFiles[number.Int] = id
		}
	}
}

func (b *builder) push(kind ScopeKind, id int32) {
	owner := b.scopes[b.current].owner
	if kind != BlockScope {
		owner = int32(len(b.scopes))
	}
	b.scopes = append(b.scopes, scope{kind: kind, parent: b.current, owner: owner, first: id, brace: none})
	b.current = int32(len(b.scopes) - 1)
}

func (b *builder) pop(past int32) {
	b.scopes[b.current].past = past
	b.current = b.scopes[b.current].parent
}

func (b *builder) openBlock(id int32) {
	b.depth++
	switch {
	case b.current == moduleScope:
		// Most likely the body of a function whose header is garbled.
		b.push(FunctionScope, id)
		b.faults[id], b.scopes[b.current].damaged, b.irregular = Stray, true, true
	case b.depth == 1 && b.awaitsBrace(id):
	case b.depth == 1:
		b.depth, b.irregular = 2, true // The function's own "{" is missing.
		b.push(BlockScope, id)
	case b.depth <= maxDepth:
		b.push(BlockScope, id)
	default:
		if owner := &b.scopes[b.scopes[b.current].owner]; !owner.tooDeep {
			b.faults[id], owner.tooDeep, owner.damaged, b.irregular = TooDeep, true, true, true
		}
		return
	}
	b.scopes[b.current].brace = id
}

// awaitsBrace reports whether the "{" at id opens the body of the current function or section.
func (b *builder) awaitsBrace(id int32) bool {
	before := b.entry(id - 1)
	return before.kind == headerEnd || before.kind == section
}

func (b *builder) closeBlock(id int32) {
	switch {
	case b.depth > maxDepth:
		b.depth--
	case b.current == moduleScope:
		b.faults[id], b.irregular = Stray, true
	case b.depth <= 1 && b.surplus > 0 && !b.entry(id+1).belongsToModule():
		// Of the braces that would end a function, the last does.
		b.faults[id], b.irregular = Stray, true
	default:
		b.depth = max(0, b.depth-1)
		b.pop(id + 1)
	}
}

// abandon ends all open scopes before the entry id.
func (b *builder) abandon(id int32) {
	for b.depth = 0; b.current != moduleScope; b.pop(id) {
		open := &b.scopes[b.current]
		open.unclosed, open.damaged, b.irregular = true, true, true
	}
}
