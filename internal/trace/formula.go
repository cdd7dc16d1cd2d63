package trace

import (
	"fmt"
	"strings"
)

// A formula gives a value from the place of its thread.
type formula struct {
	constant int64
	terms    string // such as " + 4 × tid.x"
}

// A term is step × (axis - origin) / low % (high / low). It has no remainder if high is 0.
type term struct {
	axis, origin int
	low, high    int
	step         int64
}

// maxTerms is the most that is easier to read than the numbers.
const maxTerms = 4

// fit looks for a formula in which each bit of each axis adds an amount of its own. Index
// arithmetic is mostly of that kind. It guesses from a few samples, and then tries them all.
func (r Run) fit(samples []sample, n notation) (formula, bool) {
	values := make(map[[len(axisNames)]int]int64, len(samples))
	origin, last := r.place(samples[0].thread), [len(axisNames)]int{}
	for _, s := range samples {
		place := r.place(s.thread)
		values[place] = n.signed(s.bits)
		for axis, at := range place {
			last[axis] = max(last[axis], at)
		}
	}
	var terms []term
	for axis := range axisNames {
		terms = append(terms, termsAlong(axis, origin[axis], last[axis], func(at int) (int64, bool) {
			place := origin
			place[axis] = at
			value, ok := values[place]
			return value - values[origin], ok
		})...)
	}
	if len(terms) > maxTerms {
		return formula{}, false
	}
	f := formula{constant: values[origin]}
	for i := range terms {
		f.constant += terms[i].simplify()
		f.terms += terms[i].String()
	}
	for place, value := range values {
		for _, t := range terms {
			value -= t.at(place[t.axis])
		}
		if value != f.constant {
			return formula{}, false
		}
	}
	return f, true
}

// termsAlong joins the bits whose amounts double into one term.
func termsAlong(axis, origin, last int, rise func(at int) (int64, bool)) (terms []term) {
	for bit := 1; origin+bit <= last; bit *= 2 {
		step, ok := rise(origin + bit)
		if !ok || step == 0 {
			continue
		}
		if n := len(terms) - 1; n < 0 || terms[n].high != bit || terms[n].step*int64(bit/terms[n].low) != step {
			terms = append(terms, term{axis, origin, bit, bit, step})
		}
		t := &terms[len(terms)-1]
		if t.high *= 2; origin+t.high > last {
			t.high = 0
		}
	}
	return terms
}

// simplify drops the origin if a constant can make up for that, and returns the constant.
func (t *term) simplify() (constant int64) {
	switch {
	case t.high != 0 && t.origin%t.high == 0:
		t.origin = 0
	case t.high == 0 && t.origin%t.low == 0:
		constant, t.origin = -t.step*int64(t.origin/t.low), 0
	}
	return constant
}

func (t term) at(place int) int64 {
	if place -= t.origin; t.high != 0 {
		place %= t.high
	}
	return t.step * int64(place/t.low)
}

func (t term) String() string {
	factor, sign := axisNames[t.axis], " + "
	if t.origin != 0 {
		factor = fmt.Sprintf("(%s - %d)", factor, t.origin)
	}
	if t.low > 1 {
		factor += fmt.Sprint(" / ", t.low)
	}
	if t.high != 0 {
		factor += fmt.Sprint(" % ", t.high/t.low)
	}
	if t.step < 0 {
		sign, t.step = " - ", -t.step
	}
	if strings.ContainsAny(factor, "/%") && (t.step != 1 || sign == " - ") {
		factor = "(" + factor + ")"
	}
	if t.step == 1 {
		return sign + factor
	}
	return fmt.Sprint(sign, t.step, " × ", factor)
}
