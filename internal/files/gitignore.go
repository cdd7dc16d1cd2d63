package files

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-pkgs/gitignore"
)

// A Gitignore knows what the .gitignore files and .git/info/exclude of a
// repository ignore. It leaves out the user's global list, so that a laptop and
// CI agree. It reads each directory once, and is safe for concurrent use.
type Gitignore struct {
	dirs sync.Map // absolute path -> func() *ignoreRules
}

// ignoreRules are those in force in one directory.
type ignoreRules struct {
	root    string
	lists   []ignoreList // the outermost first
	matcher *gitignore.Matcher
}

type ignoreList struct{ dir, text string }

// Ignores reports whether git would ignore the absolute path, were it not tracked.
func (g *Gitignore) Ignores(path string, isDir bool) bool {
	rules := g.in(filepath.Dir(path))
	return rules.matcher != nil && rules.matcher.MatchPath(rules.relative(path), isDir)
}

func (r *ignoreRules) relative(path string) string {
	if path == r.root {
		return ""
	}
	relative, _ := filepath.Rel(r.root, path) // The root is above the path.
	return filepath.ToSlash(relative)
}

func (g *Gitignore) in(dir string) *ignoreRules {
	load, known := g.dirs.Load(dir)
	if !known {
		load, _ = g.dirs.LoadOrStore(dir, sync.OnceValue(func() *ignoreRules { return g.load(dir) }))
	}
	return load.(func() *ignoreRules)()
}

func (g *Gitignore) load(dir string) *ignoreRules {
	rules := ignoreRules{root: dir}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil && filepath.Dir(dir) != dir {
		rules = *g.in(filepath.Dir(dir))
	}
	inherited := len(rules.lists)
	for _, name := range []string{".git/info/exclude", ".gitignore"} {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			text, _ := Read(path) // As in git, a list that cannot be read ignores nothing.
			rules.lists = append(slices.Clip(rules.lists), ignoreList{rules.relative(dir), text})
		}
	}
	if len(rules.lists) > inherited {
		rules.matcher = gitignore.New("")
		for _, list := range rules.lists {
			rules.matcher.AddPatterns([]byte(list.text), list.dir)
		}
	}
	return &rules
}
