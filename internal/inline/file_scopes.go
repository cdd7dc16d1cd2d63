package inline

import (
	"slices"
	"sort"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
)

// scopeEffect is what a statement leaves to the statements around it.
type scopeEffect struct {
	closes, opens int           // braces without a partner
	declares      []declaration // those that other statements can see
	borrows       []string      // names that it uses and does not declare
	isOpaque      bool          // a macro may hide any of these
}

type declaration struct {
	name     string // for a range, the stem
	at       cxx.Span
	register string // if it is one, a .reg statement for this name alone
}

// A placedDeclaration is a declaration with the statement that makes it.
type placedDeclaration struct {
	declaration
	site cxx.Site
}

// fileScopes joins the effects of all statements in the order of the text. That need not be
// the order in which they run, so across functions it only excuses a statement or compares totals.
type fileScopes struct {
	depths        []int // of open braces before each statement
	opens, closes int
	declared      map[string][]placedDeclaration
	borrowed      map[string]bool
	isOpaque      bool
}

func readScopes(statements []statement) *fileScopes {
	scopes := &fileScopes{declared: map[string][]placedDeclaration{}, borrowed: map[string]bool{}}
	depth := 0
	for _, s := range statements {
		scopes.depths = append(scopes.depths, depth)
		depth = max(0, depth-s.closes) + s.opens
		scopes.opens, scopes.closes = scopes.opens+s.opens, scopes.closes+s.closes
		scopes.isOpaque = scopes.isOpaque || s.isOpaque
		for _, d := range s.declares {
			scopes.declared[d.name] = append(scopes.declared[d.name], placedDeclaration{d, s.Site})
		}
		for _, name := range s.borrows {
			scopes.borrowed[name], scopes.borrowed[stemOf(name)] = true, true
		}
	}
	return scopes
}

func (s *fileScopes) declares(name string) bool {
	return len(s.declared[name])+len(s.declared[stemOf(name)]) > 0
}

// inherit returns the last declaration of a name by an earlier statement of the same function.
// It fails if the nearest ones differ, since an #if or a closing brace may decide between them.
func (s *fileScopes) inherit(name string, site cxx.Site) (last placedDeclaration, ok bool) {
	candidates := s.declared[name]
	if len(candidates) == 0 {
		candidates = s.declared[stemOf(name)]
	}
	end := sort.Search(len(candidates), func(i int) bool { return candidates[i].site.Start >= site.Start })
	if end == 0 || site.Function == nil || candidates[end-1].site.Function != site.Function {
		return placedDeclaration{}, false
	}
	const nearest = 16
	last = candidates[end-1]
	return last, !slices.ContainsFunc(candidates[max(0, end-nearest):end], func(d placedDeclaration) bool {
		return d.site.Function == site.Function && d.register != last.register
	})
}

// declarationsFor returns the .reg statements for the registers that a statement inherits.
func (s *fileScopes) declarationsFor(user statement) string {
	var lines []string
	for _, name := range user.borrows {
		d, ok := s.inherit(name, user.Site)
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
