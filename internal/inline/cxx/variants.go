package cxx

import (
	"maps"
	"strings"
)

// Variant is one way through the #if groups inside a statement.
type Variant struct {
	Statement
	Condition *Condition // what the branches taken require
	Branches  []int      // the offsets of their directives; of #endif where none was taken
}

const maxVariants = 32

// Variants parses the text of one Site once for each alternative that its #if groups allow.
// It returns nil if there are too many.
func Variants(text string) []Variant {
	var variants []Variant
	pending := []route{{lexer: lexer{text: text, midLine: true}, decided: map[string]bool{}}}
	for tried := 0; len(pending) > 0; tried++ {
		if tried == maxVariants {
			return nil
		}
		r := pending[0]
		pending = append(pending[1:], r.follow()...)
		if !r.impossible {
			variants = append(variants, Variant{parse(text, r.tokens), r.condition, r.branches})
		}
	}
	return variants
}

// route walks a statement as the preprocessor would, for one outcome of its tests.
type route struct {
	lexer
	decided    map[string]bool // the outcome of each test, so that a repeated test agrees
	groups     []routeGroup
	tokens     []token
	condition  *Condition
	branches   []int
	impossible bool
}

type routeGroup struct {
	skipping bool // the current branch is not taken
	done     bool // no later branch can be
	hasElif  bool
}

// follow takes every undecided test as true, and returns the routes that take one as false.
func (r *route) follow() (others []route) {
	for t := r.next(); t.kind != endOfText && len(others) <= maxVariants; t = r.next() {
		switch {
		case t.kind == directive:
			others = append(others, r.directive(t)...)
		case !r.skipping():
			r.tokens = append(r.tokens, t)
		}
	}
	return others
}

func (r *route) skipping() bool { return len(r.groups) > 0 && r.groups[len(r.groups)-1].skipping }

func (r *route) directive(t token) (others []route) {
	name := directiveName(t.In(r.text))
	test := testOf(name, r.restOfDirective())
	switch role := roleOf(name); {
	case role == opensGroup:
		r.groups = append(r.groups, routeGroup{done: r.skipping()})
		return r.enterBranch(t, test)
	case role == nextBranch && len(r.groups) == 0:
		skipToEndif(&r.lexer)
	case role == nextBranch:
		r.groups[len(r.groups)-1].hasElif = true
		return r.enterBranch(t, test)
	case role == closesGroup && len(r.groups) > 0:
		r.leaveGroup(t)
	case (name == "error" || name == "include") && !r.skipping():
		r.impossible = true
	}
	return nil
}

func (r *route) enterBranch(t token, test test) (others []route) {
	group := &r.groups[len(r.groups)-1]
	group.skipping = true
	if group.done {
		return nil
	}
	taken := true
	if len(test.tokens) > 0 {
		key := strings.Join(test.tokens, " ")
		if _, ok := r.decided[key]; !ok {
			other := route{lexer: lexer{text: r.text, midLine: true}, decided: maps.Clone(r.decided)}
			other.decided[key], r.decided[key] = false, true
			others = append(others, other)
		}
		taken = r.decided[key] != test.negated
		r.condition = r.condition.and(test, taken)
	}
	if taken {
		group.skipping, group.done = false, true
		r.branches = append(r.branches, t.Start)
	}
	return others
}

func (r *route) leaveGroup(endif token) {
	group := r.groups[len(r.groups)-1]
	r.groups = r.groups[:len(r.groups)-1]
	if !group.done {
		// The author of an #if and #elif with no #else expects one of them to hold.
		r.impossible = r.impossible || group.hasElif
		r.branches = append(r.branches, endif.Start)
	}
}
