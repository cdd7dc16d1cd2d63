package cxx

import (
	"slices"
	"strings"
)

// Condition is a conjunction of preprocessor tests. The nil Condition always holds.
type Condition struct {
	outer *Condition
	test  test
	depth int
}

// test is the expression of one #if. A leading ! is kept apart, and #ifdef X is spelt
// "defined X", so that two spellings of one test compare equal.
type test struct {
	tokens  []string // empty for #else
	negated bool
}

// unknownTest stands for a condition that the preprocessor does not decide.
var unknownTest = test{tokens: []string{"?"}}

// Truth is the value of a condition whose macros are only partly known.
type Truth uint8

// The values are ordered, so "and" is min and "or" is max.
const (
	False Truth = iota
	Unknown
	True
)

// Macros tells whether a macro is defined, and if so to which number.
type Macros func(name string) (value int64, defined Truth)

// Holds evaluates the condition.
func (c *Condition) Holds(macros Macros) Truth {
	truth := True
	for ; c != nil && truth != False; c = c.outer {
		value := evaluate(c.test.tokens, macros)
		if c.test.negated {
			value = True - value
		}
		truth = min(truth, value)
	}
	return truth
}

// Mentions reports whether part occurs in the name of a macro that the condition tests.
func (c *Condition) Mentions(part string) bool {
	for ; c != nil; c = c.outer {
		if slices.ContainsFunc(c.test.tokens, func(token string) bool { return strings.Contains(token, part) }) {
			return true
		}
	}
	return false
}

func (c *Condition) equal(other *Condition) bool {
	for ; c != other; c, other = c.outer, other.outer {
		if c == nil || other == nil || c.test.negated != other.test.negated || !slices.Equal(c.test.tokens, other.test.tokens) {
			return false
		}
	}
	return true
}

func (c *Condition) and(t test, want bool) *Condition {
	if len(t.tokens) == 0 {
		return c
	}
	t.negated = t.negated == want
	const deepest = 100 // Each statement pays for the whole chain.
	switch {
	case c == nil:
		return &Condition{test: t}
	case c.depth == deepest:
		return &Condition{c.outer, unknownTest, deepest}
	default:
		return &Condition{c, t, c.depth + 1}
	}
}

type directiveRole uint8

const (
	otherDirective directiveRole = iota
	opensGroup
	nextBranch
	closesGroup
)

func roleOf(directive string) directiveRole {
	switch directive {
	case "if", "ifdef", "ifndef":
		return opensGroup
	case "elif", "elifdef", "elifndef", "else":
		return nextBranch
	case "endif":
		return closesGroup
	}
	return otherDirective
}

func testOf(directive string, tokens []string) test {
	switch directive {
	case "ifdef", "elifdef", "ifndef", "elifndef":
		return test{append([]string{"defined"}, tokens...), strings.HasSuffix(directive, "ndef")}
	case "if", "elif":
		tokens = unparenthesised(tokens)
		if len(tokens) > 1 && tokens[0] == "!" {
			if inner := unparenthesised(tokens[1:]); len(inner) < len(tokens)-1 || len(plainDefined(inner)) <= 2 {
				return test{plainDefined(inner), true}
			}
		}
		return test{plainDefined(tokens), false}
	}
	return test{}
}

// plainDefined drops the parentheses from a test that is just defined(X).
func plainDefined(tokens []string) []string {
	if len(tokens) == 4 && tokens[0] == "defined" && tokens[1] == "(" {
		return []string{"defined", tokens[2]}
	}
	return tokens
}
