package ide

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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
		loc := sem.Directive{Node: statement}.Loc()
		if loc.Call.Start > 0 && offset >= loc.Call.Start {
			loc.Position, origin = loc.InlinedAt, loc.Call
		}
		position, ok = d.locate(loc.Position)
	}
	return position, origin, ok
}

func (d Document) locate(p sem.Position) (SourcePosition, bool) {
	name := fileNameOf(d.Index.SourceFile(p.File))
	return SourcePosition{name, int(p.Line), int(p.Column)}, name != ""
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
	if directive := (sem.Directive{Node: file}); directive.Integer(2) > 0 {
		facts = append(facts, sentence("It was last changed on %v UTC, and had %v.",
			time.Unix(directive.Integer(2), 0).UTC().Format(time.DateTime), phrase.Counted(directive.Integer(3), "byte")))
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
func (d Document) describeLoc(statement, hovered syntax.Node) Text {
	var frames, troubles []Text
	loc := sem.Directive{Node: statement}.Loc()
	at := loc.Position
	for len(frames) < maxFrames {
		frame, trouble := d.describeFrame(at, d.inlinedFunction(loc.Function))
		if len(frames) > 0 {
			frame = sentence("inlined at %v", frame)
		}
		if frames = append(frames, frame); !slices.Contains(troubles, trouble) {
			troubles = append(troubles, trouble)
		}
		if loc.Call.Start == 0 {
			break
		}
		at = loc.InlinedAt
		statement = d.earlierLoc(at, statement)
		loc = sem.Directive{Node: statement}.Loc()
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

func (d Document) describeFrame(at sem.Position, function string) (frame, trouble Text) {
	position, declared := d.locate(at)
	if !declared {
		position.File = fmt.Sprint("file ", at.File)
		trouble = sentence("No %v has the number %v.", code(".file"), at.File)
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
func (d Document) earlierLoc(at sem.Position, later syntax.Node) syntax.Node {
	file, end := d.file(), later.Span().Start
	start := d.Index.ScopeAt(end).Outermost().Span().Start
	for i := file.ChunkAt(end); i >= file.ChunkAt(start); i-- {
		var nearest syntax.Node
		for s := file.Chunk(i).First(); s.Exists() && s.Span().Start < end; s = s.Next() {
			if s.Keyword() == ".loc" && s.Span().Start >= start && (sem.Directive{Node: s}).Loc().Position == at {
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
func (d Document) inlinedFunction(function sem.Operand) string {
	if label, ok := d.Index.DebugLabel(function.Base().Text()); ok {
		return d.debugString(label.Declaration().Span().End, function.Offset())
	}
	// The name of a section may stand for its start.
	for word := range function.Node.Words() {
		for section := range d.Index.Directives(".section") {
			if word.Kind == syntax.Keyword && (sem.Directive{Node: section}).Argument(0).Text() == word.Text {
				skip, _ := function.Node.Child(syntax.Integer).Constant() // No offset reads as 0.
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
		text = appendBytes(text, sem.Directive{Node: s}.Arguments(), skip)
		skip -= int64(s.NumChildren() - 1)
		if end := bytes.IndexByte(text, 0); end >= 0 {
			return string(text[:end])
		}
	}
	return ""
}
