package check

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	needsVersion   diag.Code = "needs-version"
	needsTarget    diag.Code = "needs-target"
	removedFeature diag.Code = "removed-feature"
)

// require reports whether the module passes a gate. If not, it says what would do.
// The message starts with what, such as "wgmma.fence" or ".maxclusterrank".
func (c *checker) require(g isa.Gate, at syntax.Span, what string) bool {
	if c.needs != nil {
		c.needs.add(Need{what, at, g})
		return true // What follows may need more.
	}
	if g.Allows(c.Platform) {
		return true
	}
	code := c.gateCode(g)
	r := c.errorf(code, at, "%s", clip(what))
	if r.Finding == nil {
		return false
	}
	switch code {
	case needsVersion:
		version, _ := c.laterVersion(g, c.Platform.Target)
		r.Append(" needs PTX %s (CUDA %s); this module is PTX %s", version, version.CUDA(), c.Platform.Version)
		if written := c.writtenVersion(); written.Exists() {
			r.Note(written.Span(), "the version is set here")
			// Older drivers would refuse the module, so this is for the user to decide.
			r.Fix("Raise .version to "+version.String(), diag.Replace(written.Span(), version.String()))
		}
	case needsTarget:
		c.explainTarget(r, g)
	default:
		r.Append(" is gone: it exists only with %s", g)
	}
	return false
}

// gateCode says what keeps the module from passing a gate.
func (c *checker) gateCode(g isa.Gate) diag.Code {
	if _, ok := c.laterVersion(g, c.Platform.Target); ok && c.Platform.Version != 0 {
		return needsVersion
	}
	if _, existed := g.FirstVersion(isa.Platform{Target: c.Platform.Target}); existed || c.Platform.Target == 0 {
		return removedFeature
	}
	for t := range isa.Targets() {
		if _, ok := c.laterVersion(g, t); ok && t.Number() >= min(c.Platform.Target.Number(), 20) {
			return needsTarget
		}
	}
	return removedFeature
}

// laterVersion returns the first version, from the module's on, that passes a gate on target t.
func (c *checker) laterVersion(g isa.Gate, t isa.Target) (isa.Version, bool) {
	return g.FirstVersion(isa.Platform{Version: c.Platform.Version, Target: t})
}

func (c *checker) explainTarget(r report, g isa.Gate) {
	now, needed := c.Platform.Target, isa.OneOf(g.TargetNames())
	target, version, found := c.nearestTarget(g)
	switch {
	case !found || target.Number() < now.Number():
		r.Append(" is not available on %s, which this module targets; it needs %s", now, needed)
	case version > c.Platform.Version && c.Platform.Version != 0:
		r.Append(" needs %s, and PTX %s; this module targets %s", needed, version, now)
	default:
		r.Append(" needs %s; this module targets %s", needed, now)
	}
	written := c.writtenTarget()
	if !written.Exists() || !found {
		return
	}
	title, edits := "Change .target to "+target.String(), []syntax.Edit{diag.Replace(written.Span(), target.String())}
	if number := c.writtenVersion(); version > c.Platform.Version && c.Platform.Version != 0 && number.Exists() {
		title += fmt.Sprintf(" and .version to %s", version)
		edits = append(edits, diag.Replace(number.Span(), version.String()))
	}
	r.Note(written.Span(), "the target is set here").Fix(title, edits...)
}

// nearestTarget returns the first target from the module's chip on that passes a gate,
// or else the last one before it. Among the targets of one chip it prefers the one
// that needs the oldest version.
func (c *checker) nearestTarget(g isa.Gate) (target isa.Target, version isa.Version, found bool) {
	now := c.Platform.Target.Number()
	for t := range isa.Targets() {
		v, ok := c.laterVersion(g, t)
		switch {
		case !ok || t.Number() != now && t.Number() == 101: // That is the old name of sm_110.
		case !found, target.Number() < now && t.Number() > target.Number(), t.Number() == target.Number() && v < version:
			target, version, found = t, v, true
		}
	}
	return target, version, found
}

func (c *checker) writtenVersion() syntax.Node { return c.Directive(".version").Argument(0) }

func (c *checker) writtenTarget() syntax.Node {
	for word := range c.Directive(".target").Arguments() {
		if t, _ := isa.ParseTarget(word.Text()); t == c.Platform.Target {
			return word
		}
	}
	return syntax.Node{}
}
