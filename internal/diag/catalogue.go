package diag

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed codes/*.md
var pages embed.FS

// Entry is the documentation of a code: a section of a page in codes/.
//
//	## the-code
//
//	One sentence that sums it up. Then as much as is useful.
//
//	Wrong:
//
//	```ptx
//	...
//	```
//
//	Right:
//
//	```ptx
//	...
//	```
//
// A fence is ptx, cuda, python or rust. Tests run both examples, in a header and a kernel if they have none.
type Entry struct {
	Code         Code
	Page         string // such as "syntax.md"
	Summary      string // the first sentence
	Markdown     string // the whole section without its heading
	Wrong, Right Example
}

// Example is a fenced block of an [Entry].
type Example struct{ Language, Text string }

var (
	fence         = regexp.MustCompile("(?ms)^```(ptx|cuda|python|rust)\n(.*?)^```")
	firstSentence = regexp.MustCompile(`(?s)^.*?\.(\s|$)`)
)

// Catalogue returns the entries of all codes, page by page.
var Catalogue = sync.OnceValue(func() []Entry {
	var entries []Entry
	names, _ := fs.Glob(pages, "codes/*.md") // The pattern is valid, and the files are embedded.
	for _, name := range names {
		page, _ := pages.ReadFile(name)
		for _, section := range strings.Split(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ")[1:] {
			entries = append(entries, parseEntry(strings.TrimPrefix(name, "codes/"), section))
		}
	}
	return entries
})

func parseEntry(page, section string) Entry {
	heading, body, _ := strings.Cut(section, "\n")
	entry := Entry{Code: Code(heading), Page: page, Markdown: strings.TrimSpace(body)}
	entry.Summary = strings.Join(strings.Fields(firstSentence.FindString(entry.Markdown)), " ")
	if examples := fence.FindAllStringSubmatch(body, 2); len(examples) == 2 {
		entry.Wrong, entry.Right = Example{examples[0][1], examples[0][2]}, Example{examples[1][1], examples[1][2]}
	}
	return entry
}

// Explain returns the entry of a code.
func Explain(code Code) (Entry, bool) {
	i := slices.IndexFunc(Catalogue(), func(entry Entry) bool { return entry.Code == code })
	if i < 0 {
		return Entry{}, false
	}
	return Catalogue()[i], true
}
