package diag

import "sync"

// Performance stands for all codes on the page performance.md, in settings and ignore comments.
const Performance Code = "performance"

var groups = sync.OnceValue(func() map[Code]Code {
	groups := map[Code]Code{}
	for _, entry := range Catalogue() {
		if entry.Page == string(Performance)+".md" {
			groups[entry.Code] = Performance
		}
	}
	return groups
})

// Group returns the name that stands for c and its like, or "".
func (c Code) Group() Code { return groups()[c] }

// IsKnown reports whether c is a code or a group.
func (c Code) IsKnown() bool {
	_, known := Explain(c)
	return known || c == Performance
}
