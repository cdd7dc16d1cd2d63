package python

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// A choice is one of the expressions that a template may come from.
type choice struct {
	evaluator
	tokens host.Tokens
}

// alternativesOf reads a call once for each template that it may get, with the constraints that
// are assigned along with that.
func (e evaluator) alternativesOf(c call) (alternatives []call) {
	const most = 32
	choices := e.choices(c.arguments[templateRole])
	if len(choices) > most {
		choices = []choice{{e, c.arguments[templateRole]}}
	}
	for _, chosen := range choices {
		alternative, along := c, e
		along.assumed = chosen.block
		alternative.template = chosen.value(chosen.tokens).Shifted(-c.start)
		constraints := along.constraints(c.arguments[constraintsRole])
		if len(choices) > 1 && !e.encloses(chosen.block) { // The condition round the call may rule this one out.
			constraints, alternative.isPartial = hole(c.arguments[constraintsRole]), true
			alternative.arguments[inputsRole], alternative.arguments[updatedRole], alternative.arguments[resultsRole] = nil, nil, nil
		}
		alternative.constraints = constraints.Shifted(-c.start)
		alternatives = append(alternatives, alternative)
	}
	return alternatives
}

// choices takes conditional expressions apart, and names that several branches assign.
func (e evaluator) choices(tokens host.Tokens) (all []choice) {
	switch condition, otherwise, last := tokens.Index("if"), tokens.Index("else"), len(tokens)-1; {
	case e.depth >= deepestName || !e.spend(len(tokens)):
	case 0 < condition && condition < otherwise:
		return append(e.choices(tokens[:condition]), e.choices(tokens[otherwise+1:])...)
	case last >= 0 && tokens.Index("(") == last && tokens.Index("+", "%", "*") < 0 && isWrapped(tokens, last):
		return e.choices(tokens[last].Inner)
	case last == 0 && tokens[0].Kind == host.Word:
		bindings := e.reaching(tokens[0].Text)
		if len(bindings) == 0 || slices.ContainsFunc(bindings, func(b binding) bool { return !e.spendOn(b.value) || !b.replaces(tokens[0].Text) }) {
			break
		}
		for i, b := range bindings {
			if i+1 == len(bindings) || !bindings[i+1].encloses(b.block) {
				all = append(all, e.at(b).choices(b.value)...)
			}
		}
		return all
	}
	return []choice{{e, tokens}}
}

// replaces reports whether b gives a name a value that owes nothing to the one before.
func (b binding) replaces(name string) bool {
	replaces := len(b.value) > 0 && !b.appends
	visit(b.value, func(tokens host.Tokens, i int) { replaces = replaces && tokens[i].Text != name })
	return replaces
}
