package inline

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// scopeEffect is what a site leaves to the sites around it.
type scopeEffect struct {
	unpaired blocks
	declares []declaration // those that other sites can see
	borrows  []string      // names that it uses and does not declare
	hasHoles bool          // so it may use any name
	isOpaque bool          // a hole may hide a declaration or a brace too
}

// blocks counts braces that have no partner in a stretch of code.
type blocks struct{ closes, opens int }

func (b blocks) then(next blocks) blocks {
	paired := min(b.opens, next.closes)
	return blocks{b.closes + next.closes - paired, b.opens + next.opens - paired}
}

type declaration struct {
	name     string // for a range, the stem
	at       syntax.Span
	register string // if it is one, a .reg statement for this name alone
}

// A placedDeclaration is a declaration with the site that makes it.
type placedDeclaration struct {
	declaration
	site *site
}

// scopes joins the effects of a section's sites in the order of the text. That need not be
// the order in which they run, so across functions it only excuses a site.
type scopes struct {
	traits
	blocks   blocks
	declared map[string][]placedDeclaration
	borrowed map[string]bool
}

// traits each hold if they do for some site.
type traits struct {
	opensBlock, closesBlock bool
	hasHoles, isOpaque      bool
	pointersHoldOffsets     bool // the host keeps offsets in shared memory in its pointers
}

func (t traits) or(u traits) traits {
	return traits{
		t.opensBlock || u.opensBlock, t.closesBlock || u.closesBlock,
		t.hasHoles || u.hasHoles, t.isOpaque || u.isOpaque, t.pointersHoldOffsets || u.pointersHoldOffsets,
	}
}

func readScopes(sites []*site) scopes {
	all := scopes{declared: map[string][]placedDeclaration{}, borrowed: map[string]bool{}}
	for _, s := range sites {
		s.blocks, all.blocks = all.blocks, all.blocks.then(s.unpaired)
		all.traits = all.or(traits{s.unpaired.opens > 0, s.unpaired.closes > 0, s.hasHoles, s.isOpaque, s.makesOffsetPointer()})
		for _, d := range s.declares {
			all.declared[d.name] = append(all.declared[d.name], placedDeclaration{d, s})
		}
		for _, name := range s.borrows {
			all.borrowed[name], all.borrowed[stemOf(name)] = true, true
		}
	}
	return all
}

// fileScopes joins the scopes of all sections.
type fileScopes struct {
	traits
	before             blocks // what the sections before the current one leave open
	declared, borrowed func() map[string]bool
}

func joinScopes(sections []*section) *fileScopes {
	file := &fileScopes{
		declared: namesIn(sections, func(s *scopes) map[string][]placedDeclaration { return s.declared }),
		borrowed: namesIn(sections, func(s *scopes) map[string]bool { return s.borrowed }),
	}
	for _, s := range sections {
		file.traits = file.or(s.scopes.traits)
	}
	return file
}

func namesIn[V any](sections []*section, table func(*scopes) map[string]V) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, s := range sections {
			for name := range table(&s.scopes) {
				names[name] = true
			}
		}
		return names
	})
}

// inherit returns the last declaration of a name by an earlier site of the same function.
// It fails if the nearest ones differ, since a condition or a closing brace may decide between them.
func (s *scopes) inherit(name string, user *site) (last placedDeclaration, ok bool) {
	candidates := s.declared[name]
	if len(candidates) == 0 {
		candidates = s.declared[stemOf(name)]
	}
	end := sort.Search(len(candidates), func(i int) bool { return candidates[i].site.number >= user.number })
	if end == 0 || candidates[end-1].site.Function != user.Function {
		return placedDeclaration{}, false
	}
	const nearest = 16
	last = candidates[end-1]
	return last, !slices.ContainsFunc(candidates[max(0, end-nearest):end], func(d placedDeclaration) bool {
		return d.site.Function == user.Function && d.register != last.register
	})
}

// declarationsFor returns the .reg statements for the registers that a site inherits.
func (s *scopes) declarationsFor(user *site) string {
	var lines []string
	for _, name := range user.borrows {
		d, ok := s.inherit(name, user)
		redeclares := slices.ContainsFunc(user.declares, func(own declaration) bool { return own.name == d.name })
		if ok && !redeclares && !slices.Contains(lines, d.register) {
			lines = append(lines, d.register)
		}
	}
	return strings.Join(lines, "")
}

func stemOf(name string) string {
	if stem, _, isMember := index.SplitMember(name); isMember {
		return stem
	}
	return name
}
