package isa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Platform is what a module is written for. A zero field is unknown:
// it stands for any version or target that is still in use.
type Platform struct {
	Version Version
	Target  Target
}

// CUDA returns the first CUDA release that loads code for p.
func (p Platform) CUDA() string {
	version := max(p.Version.features(), p.Target.Since())
	if version == 30 && p.Target.Number() == 30 {
		return "4.2" // the only target that came later than its version of PTX
	}
	return version.CUDA()
}

// A Gate is a set of platforms. The zero Gate holds them all.
type Gate struct {
	ways []way // alternatives; empty but not nil when no platform passes
}

// A way is one alternative of a gate.
type way struct {
	from, before Version
	targets      targetSet
}

const (
	neverRemoved       = NewestVersion + 1
	oldestVersionInUse = 60
)

var targetsInUse = MustGate("sm_50").ways[0].targets

// MustGate reads a gate in the table's notation, such as "7.8 sm_90 or 8.1 sm_89".
// It panics on a mistake, so it is for text written in the program.
func MustGate(text string) Gate {
	var g Gate
	for alternative := range strings.SplitSeq(text, " or ") {
		g.ways = append(g.ways, parseWay(alternative))
	}
	return g
}

func parseWay(text string) way {
	w := way{before: neverRemoved}
	var excluded targetSet
	for word := range strings.FieldsSeq(text) {
		name, below := strings.CutPrefix(word, "<")
		version, isVersion := ParseVersion(name)
		target, isTarget := ParseTarget(name)
		switch {
		case isVersion && below:
			w.before = version
		case isVersion:
			w.from = version
		case isTarget && below:
			excluded |= targetsWithFeaturesOf(target)
		case isTarget:
			w.targets |= targetsWithFeaturesOf(target)
		default:
			panic(fmt.Sprintf("%q is neither a version nor a target", word))
		}
	}
	if w.targets == 0 {
		w.targets = everyTarget
	}
	w.targets &^= excluded
	return w
}

// Allows reports whether p passes the gate.
func (g Gate) Allows(p Platform) bool {
	for _, w := range g.ways {
		versionFits := w.from <= p.Version.features() && p.Version < w.before
		if p.Version == 0 {
			versionFits = w.before > oldestVersionInUse
		}
		if versionFits && (w.targets.has(p.Target) || p.Target == 0 && w.targets&targetsInUse != 0) {
			return true
		}
	}
	return g.ways == nil
}

// Contains reports whether p passes the gate whatever its unknown fields are.
func (g Gate) Contains(p Platform) bool {
	for _, w := range g.ways {
		versionFits := w.from <= p.Version && p.Version < w.before
		if p.Version == 0 {
			versionFits = w.from == 0 && w.before == neverRemoved
		}
		if versionFits && (w.targets == everyTarget || w.targets.has(p.Target)) {
			return true
		}
	}
	return g.ways == nil
}

// And returns the platforms that pass both gates.
func (g Gate) And(other Gate) Gate {
	if g.ways == nil {
		return other
	}
	if other.ways == nil {
		return g
	}
	both := Gate{ways: []way{}}
	for _, a := range g.ways {
		for _, b := range other.ways {
			both.add(way{max(a.from, b.from), min(a.before, b.before), a.targets & b.targets})
		}
	}
	return both
}

// Or returns the platforms that pass either gate.
func (g Gate) Or(other Gate) Gate {
	if g.ways == nil || other.ways == nil {
		return Gate{}
	}
	either := Gate{ways: slices.Clone(g.ways)}
	for _, w := range other.ways {
		either.add(w)
	}
	return either
}

func (g *Gate) add(w way) {
	if w.targets == 0 || w.from >= w.before || slices.ContainsFunc(g.ways, w.within) {
		return
	}
	g.ways = append(slices.DeleteFunc(g.ways, func(old way) bool { return old.within(w) }), w)
}

func (w way) within(other way) bool {
	return other.from <= w.from && w.before <= other.before && w.targets&^other.targets == 0
}

// Within reports whether each alternative of g lies in one of other, so that other lets through all that g does.
func (g Gate) Within(other Gate) bool {
	for _, w := range g.ways {
		if other.ways != nil && !slices.ContainsFunc(other.ways, w.within) {
			return false
		}
	}
	return g.ways != nil || other.ways == nil
}

// Lowest returns the oldest chip that passes, with the oldest version that passes on it.
// It stays at or below ceiling if it can, since an older chip may need a newer version.
func (g Gate) Lowest(ceiling Platform) (lowest Platform, found bool) {
	for t := range Targets() {
		v, passes := g.FirstVersion(Platform{Target: t})
		switch {
		case !passes, ceiling.Version != 0 && v > ceiling.Version.features(), ceiling.Target != 0 && t > ceiling.Target:
		case !found, t.Number() == lowest.Target.Number() && v < lowest.Version:
			lowest, found = Platform{v, t}, true
		}
	}
	if !found && ceiling != (Platform{}) {
		return g.Lowest(Platform{})
	}
	return lowest, found
}

// FirstVersion returns the oldest version, from p's on, that may name p's target and passes the gate with it.
func (g Gate) FirstVersion(p Platform) (first Version, found bool) {
	floor := max(p.Version, p.Target.Since(), oldestVersion)
	if g.ways == nil {
		return floor, true
	}
	for _, w := range g.ways {
		v := max(floor, w.from)
		if v < w.before && (p.Target == 0 || w.targets.has(p.Target)) && (!found || v < first) {
			first, found = v, true
		}
	}
	return first, found
}

// TargetNames words the targets that pass in some version: "sm_80 or later", "sm_90a".
func (g Gate) TargetNames() []string {
	var set targetSet
	for _, w := range g.ways {
		set |= w.targets
	}
	if set == everyTarget {
		return nil
	}
	return set.names()
}

// String words the gate: "PTX 7.8 and sm_90 or later". It is empty if everything passes.
func (g Gate) String() string {
	var ways []string
	for _, w := range g.merged() {
		var parts []string
		switch {
		case w.before != neverRemoved && w.from > oldestVersion:
			parts = append(parts, fmt.Sprintf("PTX from %s but before %s", w.from, w.before))
		case w.before != neverRemoved:
			parts = append(parts, "PTX before "+w.before.String())
		case w.from > oldestVersion:
			parts = append(parts, "PTX "+w.from.String())
		}
		if w.targets != everyTarget {
			parts = append(parts, OneOf(w.targets.names()))
		}
		ways = append(ways, strings.Join(parts, " and "))
	}
	return strings.Join(ways, "; or ")
}

// merged joins each way to an older one if its new targets are too young for the difference in version to show.
func (g Gate) merged() []way {
	var ways []way
	for _, w := range slices.SortedStableFunc(slices.Values(g.ways), func(a, b way) int { return cmp.Compare(a.from, b.from) }) {
		i := slices.IndexFunc(ways, func(older way) bool {
			for t := range (w.targets &^ older.targets).all() {
				if t.Since() < w.from && older.from < w.from {
					return false
				}
			}
			return older.before == w.before
		})
		if i < 0 {
			ways = append(ways, w)
		} else {
			ways[i].targets |= w.targets
		}
	}
	return ways
}

// OneOf joins choices as prose: "a, b or c".
func OneOf(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
