package ide

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A SourcePosition is a place in a file that the PTX was compiled from.
type SourcePosition struct {
	File         string // as .file spells it
	Line, Column int    // from 1; zero if unknown
}

// String gives the position without the file's directory: "saxpy.cu:13:3".
func (p SourcePosition) String() string {
	text := clip(p.File[strings.LastIndexAny(p.File, `/\`)+1:], maxQuoted)
	if p.Line > 0 {
		text += fmt.Sprint(":", p.Line)
	}
	if p.Line > 0 && p.Column > 0 {
		text += fmt.Sprint(":", p.Column)
	}
	return text
}

// SourceAt returns the position that the .loc or .file at offset points at, and the text that says so.
func (d Document) SourceAt(offset int) (position SourcePosition, origin syntax.Span, ok bool) {
	statement := d.file().StatementAt(offset)
	origin = statement.Span()
	switch statement.Keyword() {
	case ".file":
		position.File = fileNameOf(statement)
		return position, origin, position.File != ""
	case ".loc":
		numbers := statement.First().Next()
		if inlinedAt := statement.Attribute("inlined_at"); inlinedAt.Exists() && offset >= inlinedAt.Span().Start {
			numbers, origin.Start = inlinedAt.Next(), inlinedAt.Span().Start
		}
		position, ok = d.locate(readPlace(numbers))
	}
	return position, origin, ok
}

// A place is the numbers of a file, a line and a column.
type place [3]int64

func readPlace(first syntax.Node) (p place) {
	for i := range p {
		value, _ := first.Constant() // A missing number reads as 0, which is unknown.
		p[i], first = value.Int, first.Next()
	}
	return p
}

func (d Document) locate(p place) (SourcePosition, bool) {
	name := fileNameOf(d.Index.SourceFile(p[0]))
	return SourcePosition{name, int(p[1]), int(p[2])}, name != ""
}

func fileNameOf(file syntax.Node) string {
	// PTX has no escapes, but compilers double the backslashes of Windows paths.
	return strings.ReplaceAll(strings.Trim(file.Child(syntax.String).Text(), `"`), `\\`, `\`)
}

func (d Document) describeFile(file syntax.Node) Text {
	name := fileNameOf(file)
	if name == "" {
		return Text{}
	}
	facts := []Text{sentence("Source file %v.", code(clip(name, 2*maxQuoted)))}
	if stamp := readPlace(file.Child(syntax.String).Next()); stamp[0] > 0 {
		facts = append(facts, sentence("It was last changed on %v UTC, and had %v.",
			time.Unix(stamp[0], 0).UTC().Format(time.DateTime), phrase.Counted(stamp[1], "byte")))
	}
	if d.SourceLine != nil {
		if _, err := d.SourceLine(SourcePosition{File: name}); err != nil {
			facts = append(facts, sentence("%v.", capitalized(err.Error())))
		}
	}
	return Paragraphs(facts...)
}

// maxFrames bounds a chain of inlined calls. Those in CUB reach about 20.
const maxFrames = 64

// describeLoc shows the source line of a .loc, and then that of each call which it was inlined at.
func (d Document) describeLoc(loc, hovered syntax.Node) Text {
	var frames, troubles []Text
	at := readPlace(loc.First().Next())
	for len(frames) < maxFrames {
		frame, trouble := d.describeFrame(at, d.inlinedFunction(loc))
		if len(frames) > 0 {
			frame = sentence("inlined at %v", frame)
		}
		if frames = append(frames, frame); !slices.Contains(troubles, trouble) {
			troubles = append(troubles, trouble)
		}
		inlinedAt := loc.Attribute("inlined_at")
		if !inlinedAt.Exists() {
			break
		}
		at = readPlace(inlinedAt.Next())
		loc = d.earlierLoc(at, loc)
	}
	frames = []Text{divided(frames)}
	// One message is enough where a whole toolkit is missing.
	if troubles = slices.DeleteFunc(troubles, func(t Text) bool { return t.Plain == "" }); len(troubles) > 0 {
		frames = append(frames, troubles[0])
	}
	if hovered.Keyword() == ".loc" {
		frames = append(frames, d.describeWord(".loc"))
	}
	return Paragraphs(frames...)
}

func (d Document) describeFrame(at place, function string) (frame, trouble Text) {
	position, declared := d.locate(at)
	if !declared {
		position.File = fmt.Sprint("file ", at[0])
		trouble = sentence("No %v has the number %v.", code(".file"), at[0])
	}
	frame = code(position.String())
	if function != "" {
		frame = sentence("%v in %v", frame, code(mangled.Display(function)))
	}
	switch {
	case position.Line <= 0:
		frame = sentence("%v: the compiler ties this code to no line.", frame)
	case declared && d.SourceLine != nil:
		line, err := d.SourceLine(position)
		if err != nil {
			return frame, sentence("%v.", capitalized(err.Error()))
		}
		frame = join("\n", frame, codeBlock(languageOf(position.File), clip(strings.TrimSpace(line), maxQuoted)))
	}
	return frame, trouble
}

func languageOf(file string) string {
	switch file[strings.LastIndexByte(file, '.')+1:] {
	case "py":
		return "python"
	case "rs":
		return "rust"
	case "jl":
		return "julia"
	default:
		return "cpp"
	}
}

// earlierLoc returns the nearest .loc for a place before another in the same
// function, or the zero Node. An inlined_at refers to that one.
func (d Document) earlierLoc(at place, later syntax.Node) syntax.Node {
	file, end := d.file(), later.Span().Start
	start := d.Index.ScopeAt(end).Outermost().Span().Start
	for i := file.ChunkAt(end); i >= file.ChunkAt(start); i-- {
		var nearest syntax.Node
		for s := file.Chunk(i).First(); s.Exists() && s.Span().Start < end; s = s.Next() {
			if s.Keyword() == ".loc" && s.Span().Start >= start && readPlace(s.First().Next()) == at {
				nearest = s
			}
		}
		if nearest.Exists() {
			return nearest
		}
	}
	return syntax.Node{}
}

// inlinedFunction returns the name that the function_name of a .loc points at, or "".
func (d Document) inlinedFunction(loc syntax.Node) string {
	symbol := loc.Attribute("function_name").Next()
	var skip syntax.Constant
	if symbol.Kind() == syntax.Binary {
		symbol = symbol.First()
		skip, _ = symbol.Next().Constant() // A broken offset reads as 0.
	}
	if label, ok := d.Index.DebugLabel(symbol.Text()); ok && symbol.Exists() {
		return d.debugString(label.Declaration().Span().End, skip.Int)
	}
	if symbol.Kind() == syntax.Keyword {
		for section := range d.Index.Directives(".section") {
			if section.First().Next().Text() == symbol.Text() {
				return d.debugString(section.Span().End, skip.Int)
			}
		}
	}
	return ""
}

// debugString reads the string that starts skip bytes into the data after offset.
func (d Document) debugString(offset int, skip int64) string {
	var text []byte
	for s := range d.file().StatementsIn(syntax.Span{Start: offset, End: d.file().Len()}) {
		if s.Kind() == syntax.Label || s.Kind() == syntax.BlockOpen {
			continue
		}
		if s.Keyword() != ".b8" || len(text) >= maxString {
			break
		}
		first := s.First().Next()
		for ; skip > 0 && first.Exists(); skip-- {
			first = first.Next()
		}
		text = appendBytes(text, first)
		if end := bytes.IndexByte(text, 0); end >= 0 {
			return string(text[:end])
		}
	}
	return ""
}
