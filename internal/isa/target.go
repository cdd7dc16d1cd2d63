package isa

import (
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// A Target is an architecture that .target can name. Zero means unknown.
// Targets compare by number, which does not make a later one a superset.
type Target uint8

type targetInfo struct {
	number       int
	suffix       string // "f" has a family's features, "a" also those of one chip
	since        Version
	architecture string
	gpus         string
}

var targets = [...]targetInfo{
	{},
	{10, "", 10, "Tesla", "GeForce 8800 GTX"},
	{11, "", 10, "Tesla", "GeForce 9800 GT"},
	{12, "", 12, "Tesla", "GeForce GT 240"},
	{13, "", 12, "Tesla", "GeForce GTX 280, Tesla C1060"},
	{20, "", 20, "Fermi", "GeForce GTX 480, Tesla C2050"},
	{21, "", 20, "Fermi", "GeForce GTX 560"},
	{30, "", 30, "Kepler", "GeForce GTX 680"},
	{32, "", 40, "Kepler", "Jetson TK1"},
	{35, "", 31, "Kepler", "Tesla K20, K40"},
	{37, "", 41, "Kepler", "Tesla K80"},
	{50, "", 40, "Maxwell", "GeForce GTX 750"},
	{52, "", 41, "Maxwell", "GeForce GTX 980, Tesla M40"},
	{53, "", 42, "Maxwell", "Jetson TX1, Jetson Nano"},
	{60, "", 50, "Pascal", "P100"},
	{61, "", 50, "Pascal", "GeForce GTX 1080, P40"},
	{62, "", 50, "Pascal", "Jetson TX2"},
	{70, "", 60, "Volta", "V100"},
	{72, "", 61, "Volta", "Jetson AGX Xavier"},
	{75, "", 63, "Turing", "GeForce RTX 2080, T4"},
	{80, "", 70, "Ampere", "A100, A30"},
	{82, "", 62, "Ampere", ""}, // In no manual, but ptxas knows it.
	{86, "", 71, "Ampere", "GeForce RTX 3090, A10, A40"},
	{87, "", 74, "Ampere", "Jetson Orin"},
	{88, "", 90, "Ampere", ""},
	{89, "", 78, "Ada", "GeForce RTX 4090, L4, L40"},
	{90, "", 78, "Hopper", "H100, H200"},
	{90, "a", 80, "Hopper", "H100, H200"},
	{100, "", 86, "Blackwell", "B200, GB200"},
	{100, "f", 88, "Blackwell", "B200, GB200"},
	{100, "a", 86, "Blackwell", "B200, GB200"},
	{101, "", 86, "Blackwell", "Jetson Thor"},
	{101, "f", 88, "Blackwell", "Jetson Thor"},
	{101, "a", 86, "Blackwell", "Jetson Thor"},
	{103, "", 88, "Blackwell", "B300, GB300"},
	{103, "f", 88, "Blackwell", "B300, GB300"},
	{103, "a", 88, "Blackwell", "B300, GB300"},
	{107, "", 94, "Rubin", ""},
	{107, "f", 94, "Rubin", ""},
	{107, "a", 94, "Rubin", ""},
	{110, "", 90, "Blackwell", "Jetson Thor"},
	{110, "f", 90, "Blackwell", "Jetson Thor"},
	{110, "a", 90, "Blackwell", "Jetson Thor"},
	{120, "", 87, "Blackwell", "GeForce RTX 5090, RTX PRO 6000"},
	{120, "f", 88, "Blackwell", "GeForce RTX 5090, RTX PRO 6000"},
	{120, "a", 87, "Blackwell", "GeForce RTX 5090, RTX PRO 6000"},
	{121, "", 88, "Blackwell", "DGX Spark"},
	{121, "f", 88, "Blackwell", "DGX Spark"},
	{121, "a", 88, "Blackwell", "DGX Spark"},
}

// ParseTarget reads a name such as "sm_90a" or its synonym "compute_90a".
func ParseTarget(name string) (Target, bool) {
	rest, ok := strings.CutPrefix(name, "sm_")
	if !ok {
		rest, ok = strings.CutPrefix(name, "compute_")
	}
	digits := strings.TrimRight(rest, "af")
	number, err := strconv.Atoi(digits)
	if !ok || err != nil || digits[0] < '1' {
		return 0, false
	}
	for t, info := range targets {
		if info.number == number && info.suffix == rest[len(digits):] {
			return Target(t), true
		}
	}
	return 0, false
}

// Targets yields every target, oldest first.
func Targets() iter.Seq[Target] { return everyTarget.all() }

func (t Target) String() string { return "sm_" + strconv.Itoa(t.Number()) + t.Suffix() }

// Number returns 90 for sm_90a.
func (t Target) Number() int { return targets[t].number }

// Suffix returns "a" for the features of one chip, "f" for those of a family, or "".
func (t Target) Suffix() string { return targets[t].suffix }

// Since returns the first version that may name t.
func (t Target) Since() Version { return targets[t].since }

// ExistsIn reports whether a module of version v may name t.
func (t Target) ExistsIn(v Version) bool { return t.Since() <= v.features() }

// RunsOn reports whether a GPU can load code for t. The suffix of gpu does not count.
func (t Target) RunsOn(gpu Target) bool {
	switch t.Suffix() {
	case "a":
		return gpu.chip() == t.chip()
	case "f":
		return gpu.chip()/10 == t.chip()/10 && gpu.chip() >= t.chip()
	}
	return gpu.chip() >= t.Number()
}

// Architecture returns a name such as "Hopper".
func (t Target) Architecture() string { return targets[t].architecture }

// GPUs lists typical products. It is empty when none is known.
func (t Target) GPUs() string { return targets[t].gpus }

// chip is Number, except that sm_101 counts as sm_110, its name since PTX 9.0.
func (t Target) chip() int {
	if t.Number() == 101 {
		return 110
	}
	return t.Number()
}

// hasFeaturesOf reports whether code for t may use what the target named adds.
func (t Target) hasFeaturesOf(named Target) bool {
	switch named.Suffix() {
	case "a":
		return t.Suffix() == "a" && named.RunsOn(t)
	case "f":
		return t.Suffix() != "" && named.RunsOn(t)
	}
	return t.Number() >= named.Number()
}

// A targetSet has one bit for each Target.
type targetSet uint64

const everyTarget targetSet = 1<<len(targets) - 2

func targetsWithFeaturesOf(named Target) targetSet {
	var set targetSet
	for t := range Targets() {
		if t.hasFeaturesOf(named) {
			set |= 1 << t
		}
	}
	return set
}

func (s targetSet) has(t Target) bool { return s&(1<<t) != 0 }

func (s targetSet) first() Target { return Target(bits.TrailingZeros64(uint64(s))) }

func (s targetSet) all() iter.Seq[Target] {
	return func(yield func(Target) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// names words s: a range for plain targets, and each chip for those with a suffix, since users look for their own.
func (s targetSet) names() []string {
	var names []string
	var covered targetSet
	for t := range s.all() {
		if covered.has(t) || t.Number() == 101 && s&renamedTargets(t) != 0 {
			continue
		}
		implied := targetsWithFeaturesOf(t)
		switch {
		case t.Suffix() == "" && implied&^s == 0:
			names = append(names, t.String()+" or later")
		case t.Suffix() == "":
			last := t
			for s.has(last + 1) {
				last++
			}
			implied = 1<<(last+1) - 1<<t
			if last == t {
				names = append(names, t.String())
			} else {
				names = append(names, t.String()+" to "+last.String())
			}
		case t.Suffix() == "f":
			names, implied = append(names, fmt.Sprintf("sm_%da/f", t.Number())), 3<<t // Its "a" target comes next.
		default:
			names = append(names, t.String())
		}
		covered |= implied
	}
	return names
}

// renamedTargets returns the other names of the same target.
func renamedTargets(t Target) targetSet {
	var set targetSet
	for other := range Targets() {
		if other != t && other.chip() == t.chip() && other.Suffix() == t.Suffix() {
			set |= 1 << other
		}
	}
	return set
}
