package flow

import "slices"

// entangled reports whether two of the literals are computed from a common
// source in ways that neither the prover nor a sample can relate, as n%4 == 0 and n-1 < 3 are.
func (f *function) entangled(literals []literal) bool {
	p := prover{function: f}
	for _, l := range literals {
		p.assume(l, 0)
	}
	// Logic that assume has taken apart is judged by its parts.
	facts := slices.DeleteFunc(p.facts, func(l literal) bool {
		at := f.writer(l.def)
		if f.defs[l.def].kind != byInstruction {
			return false
		}
		r := f.role(at)
		return r == move || r == not || r == and && l.holds || r == or && !l.holds
	})
	sources := make([][]defID, len(facts))
	for i, fact := range facts {
		sources[i] = f.sourcesOf(fact.def)
		for j, other := range facts[:i] {
			common := slices.ContainsFunc(sources[i], func(def defID) bool { return slices.Contains(sources[j], def) })
			if common && f.spend(len(sources[i])) && !p.relates(fact, other) {
				return true
			}
		}
	}
	return f.exhausted()
}

// relates reports whether we understand how one fact bears on another.
func (p *prover) relates(a, b literal) bool {
	inLoop := func(l literal) bool { return p.blocks[p.definingBlock(l.def)].loop != none }
	if !p.values[a.def].is(opaque) && !p.values[b.def].is(opaque) && !inLoop(a) && !inLoop(b) {
		return true
	}
	at := p.writer(a.def)
	if at == none || p.role(at) != compare {
		return false
	}
	_, ok := p.knownComparison(b, p.comparisonAt(at))
	return ok
}

const maxSources = 48

// sourcesOf returns the nearest definitions that went into def, without constants.
func (f *function) sourcesOf(def defID) (sources []defID) {
	add := func(def defID) {
		if def != undefined && !f.values[def].isConstant() && len(sources) < maxSources && !slices.Contains(sources, def) {
			sources = append(sources, def)
		}
	}
	add(def)
	for i := 0; i < len(sources) && f.spend(8); i++ {
		switch at := f.writer(sources[i]); {
		case f.defs[sources[i]].kind == byPhi:
			for _, argument := range f.arguments(sources[i]) {
				add(argument)
			}
			// Which argument arrives is decided by a branch.
			if decision := f.decision(f.blocks[f.definingBlock(sources[i])].dominator.parent); decision != nil && decision.isRead() {
				add(decision.def)
			}
		case at != none && f.opcode(at).pure():
			for _, o := range f.operands(at) {
				if o.isRead() {
					add(o.def)
				}
			}
		}
	}
	return sources
}
