package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A pattern is the values of some threads in one pass.
type pattern struct {
	shape
	// constant is the part that all the threads have in common.
	constant string
	// examples are the first values and the last, where they differ.
	examples string
}

// A shape is the part of a pattern that a loop tends to leave alone.
type shape struct {
	threads string
	region  string
	terms   string // each with its sign
	offsets string // the values of the term d, where no formula gives them
	words   string // in place of a formula
}

// maxGroups is how many different values are told one by one.
const maxGroups = 4

// fold finds few patterns for the samples of one pass.
func (r Run) fold(samples []sample, n notation) (patterns []pattern) {
	for _, alike := range groupBy(samples, func(s sample) string { return s.doubt + s.region }) {
		first, read := alike[0], n.brief
		if first.region != "" {
			read = func(offset uint64) string { return fmt.Sprint(int64(offset)) }
		}
		whole := pattern{shape: shape{threads: r.threadsOf(alike), region: first.region, words: first.doubt}}
		groups := groupBy(alike, func(s sample) uint64 { return s.bits })
		formula, fits := formula{}, false
		if n.isInteger() && len(groups) > 2 {
			formula, fits = r.fit(alike, n)
		}
		switch {
		case first.doubt != "":
			patterns = append(patterns, whole)
		case fits:
			whole.constant, whole.terms = fmt.Sprint(formula.constant), formula.terms
			if formula.constant > 0 {
				whole.constant = read(uint64(formula.constant))
			}
			if first.region == "" {
				whole.examples = examples(alike, 3, read)
			}
			patterns = append(patterns, whole)
		case len(groups) <= maxGroups:
			for _, group := range groups {
				patterns = append(patterns, pattern{shape: shape{threads: r.threadsOf(group), region: first.region}, constant: read(group[0].bits)})
			}
		case first.region != "": // Mostly a swizzle, which a loop moves as a whole.
			whole.constant, whole.terms = read(first.bits), " + d"
			whole.offsets = examples(alike, 10, func(bits uint64) string { return read(bits - first.bits) })
			patterns = append(patterns, whole)
		default:
			whole.words = examples(alike, 10, read)
			patterns = append(patterns, whole)
		}
	}
	return patterns
}

// groupBy keeps the order of the first members.
func groupBy[T any, K comparable](all []T, key func(T) K) (groups [][]T) {
	numbers := map[K]int{}
	for _, member := range all {
		n, known := numbers[key(member)]
		if !known {
			n, numbers[key(member)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[n] = append(groups[n], member)
	}
	return groups
}

func (r Run) threadsOf(samples []sample) string {
	threads := make([]int, len(samples))
	for i, s := range samples {
		threads[i] = s.thread
	}
	return r.threads(threads)
}

// examples gives the first few values and the last.
func examples(samples []sample, few int, read func(uint64) string) string {
	var words []string
	for i, s := range samples {
		if i >= few && i < len(samples)-2 {
			return strings.Join(words, ", ") + " … " + read(samples[len(samples)-1].bits)
		}
		words = append(words, read(s.bits))
	}
	return strings.Join(words, ", ")
}

// maxPassFacts is how many stretches of passes are told.
const maxPassFacts = 4

// wordPasses tells the first passes of all, and joins neighbours whose patterns differ only in their constants.
func wordPasses(passes [][]pattern, total int) (facts []string) {
	sameShapes := func(a, b []pattern) bool {
		return slices.EqualFunc(a, b, func(a, b pattern) bool { return a.shape == b.shape })
	}
	for from, to := 0, 1; from < len(passes) && len(facts) < maxPassFacts; from, to = to, to+1 {
		for to < len(passes) && sameShapes(passes[from], passes[to]) {
			to++
		}
		var parts []string
		for i := range passes[from] {
			var series []pattern
			for _, pass := range passes[from:to] {
				series = append(series, pass[i])
			}
			parts = append(parts, wordSeries(series))
		}
		switch fact := strings.Join(parts, "; "); {
		case total == 1:
			facts = append(facts, fact)
		case to-from == 1:
			facts = append(facts, fmt.Sprintf("Pass %d of %d: %s", to, total, fact))
		default:
			facts = append(facts, fmt.Sprintf("Passes %d to %d of %d: %s", from+1, to, total, fact))
		}
	}
	return facts
}

// wordSeries tells patterns of one shape.
func wordSeries(series []pattern) string {
	p, constants := series[0], make([]string, len(series))
	for i, each := range series {
		constants[i] = each.constant
	}
	varies := slices.ContainsFunc(constants, func(c string) bool { return c != p.constant })
	threads := p.threads
	if p.offsets != "" {
		threads += ", whose `d` is " + p.offsets
	}
	switch {
	case p.words != "":
		return p.words + " for " + threads
	case !varies && p.examples != "":
		return fmt.Sprintf("`%s`: %s for %s", p.expression(p.constant), p.examples, threads)
	case !varies:
		return fmt.Sprintf("`%s` for %s", p.expression(p.constant), threads)
	case p.region == "" && p.terms == "":
		return fmt.Sprintf("%s, for %s", inTurn(constants), threads)
	}
	return fmt.Sprintf("`%s` for %s, with `c` = %s", p.expression("c"), threads, inTurn(constants))
}

// inTurn lists the values of passes, and those that go round at least twice only once.
func inTurn(values []string) string {
	for period := 2; 2*period <= len(values); period++ {
		if slices.Equal(values[period:], values[:len(values)-period]) {
			return "`" + strings.Join(values[:period], ", ") + "` over and over"
		}
	}
	return "`" + strings.Join(values, ", ") + "` in turn"
}

func (s shape) expression(constant string) string {
	sum := s.region + s.terms
	if magnitude, negative := strings.CutPrefix(constant, "-"); negative && sum != "" {
		sum += " - " + magnitude
	} else if constant != "0" && sum != "" {
		sum += " + " + constant
	}
	if rest, negative := strings.CutPrefix(sum, " - "); negative {
		return "-" + rest
	}
	return cmp.Or(strings.TrimPrefix(sum, " + "), constant)
}
