package ide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// SourceAt returns the position that the .loc or .file at offset points at, and the text that says so.
func (d Document) SourceAt(offset int) (position lineinfo.Position, origin syntax.Span, ok bool) {
	statement := d.file().StatementAt(offset)
	origin = statement.Span()
	switch statement.Keyword() {
	case ".file":
		position.File = lineinfo.Path(statement)
	case ".loc":
		loc := sem.Directive{Node: statement}.Loc()
		if loc.Call.Start > 0 && offset >= loc.Call.Start {
			loc.Position, origin = loc.InlinedAt, loc.Call
		}
		position = lineinfo.Of(d.Index).Resolve(loc.Position)
	}
	return position, origin, position.File != ""
}

func (d Document) describeFile(file syntax.Node) Text {
	name := lineinfo.Path(file)
	if name == "" {
		return Text{}
	}
	facts := []Text{sentence("Source file %v.", code(phrase.Clip(name, 2*maxQuoted, "…")))}
	if directive := (sem.Directive{Node: file}); directive.Integer(2) > 0 {
		facts = append(facts, sentence("It was last changed on %v UTC, and had %v.",
			time.Unix(directive.Integer(2), 0).UTC().Format(time.DateTime), phrase.Counted(directive.Integer(3), "byte")))
	}
	if d.SourceLine != nil {
		if _, err := d.SourceLine(lineinfo.Position{File: name}); err != nil {
			facts = append(facts, sentence("%v.", phrase.Capitalized(err.Error())))
		}
	}
	return Paragraphs(facts...)
}

// describeLoc shows the source line of a .loc, and then that of each call which it was inlined at.
func (d Document) describeLoc(statement, hovered syntax.Node) Text {
	var frames, troubles []Text
	table := lineinfo.Of(d.Index)
	for _, at := range table.At(statement.Span().Start) {
		frame, trouble := d.describeFrame(at, table.Function(at))
		if len(frames) > 0 {
			frame = sentence("inlined at %v", frame)
		}
		if frames = append(frames, frame); !slices.Contains(troubles, trouble) {
			troubles = append(troubles, trouble)
		}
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

func (d Document) describeFrame(at lineinfo.Frame, function string) (frame, trouble Text) {
	position, declared := at.Position, at.File != ""
	if !declared {
		position.File = fmt.Sprint("file ", at.FileNumber)
		trouble = sentence("No %v has the number %v.", code(".file"), at.FileNumber)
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
			return frame, sentence("%v.", phrase.Capitalized(err.Error()))
		}
		frame = join("\n", frame, codeBlock(languageOf(position.File), phrase.Clip(strings.TrimSpace(line), maxQuoted, "…")))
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
