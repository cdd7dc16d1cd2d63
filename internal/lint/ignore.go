package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	commentMarker = "ptx-lsp:"
	ignoreLine    = "ignore"
	ignoreFile    = "ignore-file"
	launchVerb    = "launch"
)

var (
	// The groups are the opening of the comment, the verb, and the words after it.
	markedComment = regexp.MustCompile(`(//|/\*|#)\s*` + commentMarker + `\s*([\w-]+)((?:[\s,]+[\w-]+)*)`)
	commentWord   = regexp.MustCompile(`[\w-]+`)
)

// ignores are the ignore comments of one version of a text, word by word in its order.
type ignores struct {
	file     *syntax.File
	lines    []ignore
	whole    []ignore
	mistakes []ignore
}

// An ignore is one word of a comment: a code, or what was meant to be one.
type ignore struct {
	word  string
	at    int
	reach syntax.Span // the line that it silences

	mistake string
	meant   []string
}

func (i ignore) span() syntax.Span { return syntax.Span{Start: i.at, End: i.at + len(i.word)} }

func (i ignore) covers(code diag.Code) bool {
	return i.word == string(code) || i.word == string(code.Group())
}

func readIgnores(file *syntax.File) *ignores {
	all := &ignores{file: file}
	all.readChunks(0, file.NumChunks())
	return all
}

// update reads only the chunks that changed, so that a keystroke does not cost
// a search of the whole text.
func (old *ignores) update(file *syntax.File) *ignores {
	leading, trailing := file.SharedChunks(old.file)
	leading = max(0, leading-1) // The last line of a chunk can silence the first of the next.
	all := &ignores{file: file}
	all.keep(old, 0, chunkStart(old.file, leading), 0)
	all.readChunks(leading, file.NumChunks()-trailing)
	all.keep(old, chunkStart(old.file, old.file.NumChunks()-trailing), old.file.Len(), file.Len()-old.file.Len())
	return all
}

// keep takes over the words between two offsets of an older text.
func (all *ignores) keep(old *ignores, from, to, shift int) {
	moved := func(kept, words []ignore) []ignore {
		for _, i := range words {
			if from <= i.at && i.at < to {
				i.at, i.reach.Start, i.reach.End = i.at+shift, i.reach.Start+shift, i.reach.End+shift
				kept = append(kept, i)
			}
		}
		return kept
	}
	all.lines, all.whole, all.mistakes = moved(all.lines, old.lines), moved(all.whole, old.whole), moved(all.mistakes, old.mistakes)
}

func (all *ignores) readChunks(first, end int) {
	for n := first; n < end; n++ {
		chunk := all.file.Chunk(n)
		for from, base := 0, chunk.Span().Start; ; {
			at := strings.Index(chunk.Text()[from:], commentMarker[len("ptx"):]) // The search is quick for a rare first byte.
			if at < 0 {
				break
			}
			line := lineAround(all.file, base+from+at)
			all.readLine(line)
			from = line.End - base
		}
	}
}

// readLine reads the comments of a line. One that has the line to itself
// silences the next line, and any other its own.
func (all *ignores) readLine(line syntax.Span) {
	text, reach := all.file.Slice(line), line
	matches := markedComment.FindAllStringSubmatchIndex(text, -1)
	if len(matches) > 0 && isComment(text, text[matches[0][2]:matches[0][3]]) {
		reach = lineAround(all.file, nextLineStart(all.file, line.End))
	}
	for _, match := range matches {
		verb := ignore{word: text[match[4]:match[5]], at: line.Start + match[4]}
		var words []ignore
		for _, word := range commentWord.FindAllStringIndex(text[match[6]:match[7]], -1) {
			words = append(words, ignore{word: text[match[6]:][word[0]:word[1]], at: line.Start + match[6] + word[0], reach: reach})
		}
		all.readComment(verb, words)
	}
}

func (all *ignores) readComment(verb ignore, words []ignore) {
	blame := func(i ignore, mistake string, meant []string) {
		i.mistake, i.meant = mistake, meant
		all.mistakes = append(all.mistakes, i)
	}
	codes := &all.lines
	switch verb.word {
	case ignoreLine:
	case ignoreFile:
		codes = &all.whole
	case launchVerb:
		return
	default: // The comment may be prose.
		if meant := spell.Nearest(verb.word, slices.Values([]string{ignoreLine, ignoreFile, launchVerb})); len(meant) > 0 {
			blame(verb, "this comment does nothing, since it says "+verb.word, meant)
		}
		return
	}
	if len(words) == 0 {
		blame(verb, "this comment silences nothing, since it names no code", nil)
	}
	for n, i := range words {
		if diag.Code(i.word).IsKnown() {
			*codes = append(*codes, i)
		} else if meant := spell.Nearest(i.word, allCodes); n == 0 || len(meant) > 0 && strings.Contains(i.word, "-") {
			// A reason may follow the codes, so a later word is blamed only if it nearly is one.
			blame(i, i.word+" silences nothing, since no code has that name", meant)
		}
	}
}

func allCodes(yield func(string) bool) {
	for _, entry := range diag.Catalogue() {
		if !yield(string(entry.Code)) {
			return
		}
	}
}

// silencer returns the word that silences a finding at offset, or nil.
func (all *ignores) silencer(code diag.Code, offset int) *ignore {
	n, _ := slices.BinarySearchFunc(all.lines, offset, func(i ignore, offset int) int { return i.reach.End - offset })
	for ; n < len(all.lines) && all.lines[n].reach.Contains(offset); n++ {
		if all.lines[n].covers(code) {
			return &all.lines[n]
		}
	}
	if n := slices.IndexFunc(all.whole, func(i ignore) bool { return i.covers(code) }); n >= 0 {
		return &all.whole[n]
	}
	return nil
}

// Ignores reports whether a comment silences a code at offset.
func (s *Source) Ignores(code diag.Code, offset int) bool {
	return s.ignores().silencer(code, offset) != nil
}

// isComment reports whether a line holds nothing but comments. Opening is how
// ours starts, which tells a comment of Python from a directive of C++.
func isComment(line, opening string) bool {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "/*") {
		_, after, _ := strings.Cut(line, "*/")
		return strings.Trim(after, " \t\\") == ""
	}
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, opening)
}

// lineAround returns the line that holds offset, without its line break.
func lineAround(file *syntax.File, offset int) syntax.Span {
	chunk := file.Chunk(file.ChunkAt(offset))
	text, base := chunk.Text(), chunk.Span().Start
	line := syntax.Span{Start: base + strings.LastIndexAny(text[:offset-base], "\r\n") + 1, End: chunk.Span().End}
	if length := strings.IndexAny(text[offset-base:], "\r\n"); length >= 0 {
		line.End = offset + length
	}
	return line
}

func nextLineStart(file *syntax.File, lineEnd int) int {
	if file.Slice(syntax.Span{Start: lineEnd, End: lineEnd + 2}) == "\r\n" {
		return lineEnd + 2
	}
	return min(lineEnd+1, file.Len())
}

// chunkStart takes the end of the text for the chunk after the last.
func chunkStart(file *syntax.File, chunk int) int {
	if chunk == file.NumChunks() {
		return file.Len()
	}
	return file.Chunk(chunk).Span().Start
}
