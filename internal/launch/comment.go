package launch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badComment diag.Code = "bad-launch"

// CommentOpening starts a comment that states a launch. The flags follow it.
const CommentOpening = "// ptx-lsp: launch"

var launchComment = regexp.MustCompile(`(?m)^[ \t]*(//[ \t]*ptx-lsp:[ \t]*launch)(?:[ \t\r]|$)`)

// IsComment reports whether a line is a launch comment.
func IsComment(line string) bool { return launchComment.MatchString(line) }

// A Comment is the launch that the comments above a kernel state.
type Comment struct {
	Request
	Span syntax.Span // from the first launch comment to the last
	// Mistake is not nil if the request cannot be used.
	Mistake *diag.Finding
	// Binding is the [Request.Sketch], if there is no mistake.
	Binding *Binding

	starts    []int
	flags     map[string]syntax.Span
	arguments []syntax.Span
}

// CommentOf reads the launch comments among the line comments just above a kernel,
// as one list of flags. It returns nil if there are none. Arguments may be left out, and no file is opened.
func CommentOf(module *sem.Module, kernel sem.Function) *Comment {
	c := &Comment{flags: map[string]syntax.Span{}}
	words := c.wordsAbove(module.Index.File(), kernel.Declaration().Span().Start)
	if c.starts == nil {
		return nil
	}
	at, err := c.read(words)
	if err == nil {
		err = c.Complete(module, kernel, 0)
	}
	if err == nil {
		c.Binding, err = c.Sketch(module, kernel)
	}
	if mistake, ok := errors.AsType[*Mistake](err); ok {
		if at = cmp.Or(c.flags[mistake.Flag], c.Span); mistake.Flag == "arg" {
			at = c.arguments[mistake.Argument]
		}
	}
	if err != nil {
		c.Mistake = diag.New(diag.Warning, badComment, at, "%v", err)
	}
	return c
}

// CheckComments warns of the launch comments that state no possible launch, or are above no kernel.
func CheckComments(module *sem.Module) (findings diag.List) {
	file := module.Index.File()
	var openings []syntax.Span
	for n := range file.NumChunks() {
		if chunk := file.Chunk(n); strings.Contains(chunk.Text(), "-lsp:") { // The search is quick for a rare first byte.
			for _, at := range launchComment.FindAllStringSubmatchIndex(chunk.Text(), -1) {
				openings = append(openings, syntax.Span{Start: chunk.Span().Start + at[2], End: chunk.Span().Start + at[3]})
			}
		}
	}
	if openings == nil {
		return nil
	}
	read := map[int]bool{}
	for function := range module.Functions() {
		c := CommentOf(module, function)
		if c == nil || !function.IsKernel() {
			continue
		}
		for _, start := range c.starts {
			read[start] = true
		}
		if c.Mistake != nil {
			findings = append(findings, *c.Mistake)
		}
	}
	for _, opening := range openings {
		if !read[opening.Start] {
			findings.Add(diag.Warning, badComment, opening, "this launch is not used; put it just above the .entry of a kernel")
		}
	}
	return findings
}

type word struct {
	text string
	span syntax.Span
}

// wordsAbove passes over blank lines and other comments, which compilers put before a kernel.
func (c *Comment) wordsAbove(file *syntax.File, offset int) (words []word) {
	end, _ := file.Position(offset)
	first := end
	for ; first > 0; first-- {
		if text := strings.TrimSpace(file.Line(first - 1)); text != "" && !strings.HasPrefix(text, "//") {
			break
		}
	}
	for line := first; line < end; line++ {
		text := strings.TrimRight(file.Line(line), " \t")
		match := launchComment.FindStringSubmatchIndex(text)
		if match == nil {
			continue
		}
		start := file.LineStart(line)
		c.starts = append(c.starts, start+match[2])
		c.Span = syntax.Span{Start: c.starts[0], End: start + len(text)}
		flags, base := text[match[1]:], start+match[1]
		for _, at := range shellWord.FindAllStringIndex(flags, -1) {
			words = append(words, word{unquote(flags[at[0]:at[1]]), syntax.Span{Start: base + at[0], End: base + at[1]}})
		}
	}
	return words
}

// read sets one flag at a time, so that it knows the place of a mistake.
func (c *Comment) read(words []word) (at syntax.Span, _ error) {
	flags := c.Flags()
	for ; len(words) > 0; words = words[1:] {
		at = words[0].span
		option, value, hasValue := strings.Cut(words[0].text, "=")
		name, isFlag := strings.CutPrefix(option, "--")
		flag := flags.Lookup(name)
		switch {
		case !isFlag || flag == nil:
			return at, fmt.Errorf("a launch has --grid, --block, --cluster, --shared and --arg, but not %s", option)
		case !hasValue && len(words) == 1:
			return at, fmt.Errorf("%s needs a value", option)
		case !hasValue:
			words = words[1:]
			value, at.End = words[0].text, words[0].span.End
		}
		if err := flag.Value.Set(value); err != nil {
			return at, fmt.Errorf("%s %s: %w", option, value, err)
		}
		if c.flags[name] = at; name == "arg" {
			c.arguments = append(c.arguments, at)
		}
	}
	return at, nil
}
