// Package baseline reads and writes the list of findings that a project has
// accepted for now. It knows a finding by its file, its code and the text of its
// line, and so never by a line's number.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// version changes with the meaning of an entry. Every older one must stay readable.
const version = 1

// A Baseline holds entries by the path of their file, which has slashes and is
// relative to the baseline's directory.
type Baseline map[string][]Entry

// An Entry stands for Count findings with one code on lines that read alike.
type Entry struct {
	File  string    `json:"file"`
	Code  diag.Code `json:"code"`
	Text  string    `json:"text"`
	Count int32     `json:"count"`
}

// A Key is what equal findings of one file share. Moving or formatting a line does not change it.
type Key string

// KeyOf returns the key of a finding in a text.
func KeyOf(text *syntax.File, finding diag.Finding) Key { return entryOf(text, finding).key() }

func (e Entry) key() Key { return Key(string(e.Code) + " " + strings.Join(strings.Fields(e.Text), "")) }

func entryOf(text *syntax.File, finding diag.Finding) Entry {
	const reach = 240 // A line can have megabytes.
	at := finding.Span.Start
	before, after := text.Slice(syntax.Span{Start: max(0, at-reach), End: at}), text.Slice(syntax.Span{Start: at, End: at + reach})+"\n"
	line := before[strings.LastIndexAny(before, "\r\n")+1:] + after[:strings.IndexAny(after, "\r\n")]
	line = strings.ToValidUTF8(line, "\uFFFD")
	return Entry{Code: finding.Code, Text: strings.Clone(strings.Join(strings.Fields(line), " ")), Count: 1}
}

// Parse reads what [Baseline.Write] wrote.
func Parse(text string) (Baseline, error) {
	var stored struct {
		Version  int
		Findings []Entry
	}
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &stored)
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntaxErr.Offset], "\n"), err)
	}
	switch {
	case stored.Version > version:
		return nil, fmt.Errorf("this baseline has version %d, and needs a newer ptx-lsp", stored.Version)
	case err != nil:
		return nil, fmt.Errorf("this is no baseline, or a damaged one: %w", err)
	case stored.Version < 1 || stored.Findings == nil:
		return nil, errors.New(`this is no baseline: it lacks "version" or "findings"`)
	}
	b := Baseline{}
	for i, entry := range stored.Findings {
		if entry.File == "" || entry.Code == "" || entry.Count < 1 {
			return nil, fmt.Errorf("finding %d needs a file, a code and a count of at least 1", i+1)
		}
		b[entry.File] = append(b[entry.File], entry)
	}
	return b, nil
}

// Record replaces the entries of a file.
func (b Baseline) Record(file string, text *syntax.File, findings []diag.Finding) {
	b[file] = nil
	for _, finding := range findings {
		b[file] = append(b[file], entryOf(text, finding))
	}
}

// New returns the findings of a file that are more than the baseline has counted.
func (b Baseline) New(file string, text *syntax.File, findings []diag.Finding) (fresh []diag.Finding) {
	left := map[Key]int{}
	for _, entry := range b[file] {
		left[entry.key()] += int(entry.Count)
	}
	for _, finding := range findings {
		key := KeyOf(text, finding)
		if left[key]--; left[key] < 0 {
			fresh = append(fresh, finding)
		}
	}
	return fresh
}

// Write writes JSON with an entry on each line, in an order that moving code does not change.
func (b Baseline) Write(out io.Writer) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // %r<4> should stay readable.
	fmt.Fprintf(&text, `{"version": %d, "findings": [`, version)
	separator := "\n"
	for _, file := range slices.Sorted(maps.Keys(b)) {
		for _, entry := range merged(b[file]) {
			text.WriteString(separator)
			entry.File, separator = file, ",\n"
			_ = encoder.Encode(entry) // Strings and numbers always encode.
			text.Truncate(text.Len() - len("\n"))
		}
	}
	text.WriteString("\n]}\n")
	_, err := text.WriteTo(out)
	return err
}

func merged(entries []Entry) []Entry {
	byKey := map[Key]Entry{}
	for _, entry := range entries {
		key := entry.key()
		entry.Count = min(entry.Count, math.MaxInt32-byKey[key].Count) + byKey[key].Count
		byKey[key] = entry
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Text, b.Text))
	})
}
