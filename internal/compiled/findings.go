package compiled

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A File is the findings in one source, before its levels are applied by [lint.Source.Defer].
type File struct {
	Path     string
	Source   *lint.Source
	Findings []diag.Finding
}

// maxInPTX is high, since unrolling and templates repeat one mistake many times.
const maxInPTX = 5000

// Findings checks, analyses and assembles the PTX, and returns what was found on the lines that it came from.
func (u *Unit) Findings(ctx context.Context, noRun bool) ([]File, error) {
	query := lint.Query{Limit: maxInPTX, NoRun: noRun}
	var analysed, assembled *lint.Deferred
	var analysisErr, assemblyErr error
	parallel.Do(
		func() { analysed, analysisErr = u.PTX.Analyze(ctx, query) },
		func() { assembled, _, assemblyErr = u.PTX.Assemble(ctx, u.Tools) })
	if analysisErr != nil {
		return nil, analysisErr
	}
	inPTX, _ := u.PTX.Findings(query, analysed, assembled)
	t := u.newTracer()
	return t.placeAll(slices.DeleteFunc(inPTX, func(f diag.Finding) bool {
		// What a compiler leaves unused is no fault of the source.
		return f.Faded || t.ignores(f) || t.asmHas(f)
	})), assemblyErr
}

// Place moves findings in the PTX to the lines that they came from.
func (u *Unit) Place(inPTX []diag.Finding) []File { return u.newTracer().placeAll(inPTX) }

// Ignores reports whether a comment on any line that a finding in the PTX came through silences it.
func (u *Unit) Ignores(inPTX diag.Finding) bool { return u.newTracer().ignores(inPTX) }

// Origin returns the line that findings at an offset of the PTX are shown on.
func (u *Unit) Origin(offset int) (_ Line, known bool) {
	t := u.newTracer()
	line, _ := u.PTX.File().Position(offset)
	at, known := u.comments[line]
	if chain := t.chain(offset); !known && chain != nil {
		at, known = chain[t.choose(chain)].sourceLine, true
	}
	if !known {
		return Line{}, false
	}
	return Line{at.path, at.line}, true
}

func (t *tracer) ignores(inPTX diag.Finding) bool {
	return slices.ContainsFunc(t.chain(inPTX.Span.Start), func(s step) bool { return s.Ignores(inPTX.Code, s.span().Start) })
}

func (t *tracer) placeAll(inPTX []diag.Finding) []File {
	var placed []File
	for _, finding := range inPTX {
		placed = append(placed, t.place(finding)...)
	}
	return Merge(placed)
}

// Merge gives each path one File, and each of its lines one finding of a code.
// Of two versions of a text, the first counts.
func Merge(all []File) (merged []File) {
	type key struct {
		file, line int
		code       diag.Code
	}
	seen := map[key]bool{}
	for _, file := range all {
		i := slices.IndexFunc(merged, func(f File) bool { return f.Path == file.Path })
		if i < 0 {
			i, merged = len(merged), append(merged, File{Path: file.Path, Source: file.Source})
		} else if merged[i].Source != file.Source && merged[i].Source.File().Text() != file.Source.File().Text() {
			continue
		}
		for _, finding := range file.Findings {
			line, _ := file.Source.File().Position(finding.Span.Start)
			if k := (key{i, line, finding.Code}); !seen[k] {
				seen[k], merged[i].Findings = true, append(merged[i].Findings, finding)
			}
		}
	}
	return merged
}

// place returns the finding in its source, or nothing if that has changed since it was compiled.
func (t *tracer) place(inPTX diag.Finding) []File {
	finding := diag.Finding{Code: inPTX.Code, Severity: inPTX.Severity, Message: demangle(inPTX.Message)}
	line, column := t.PTX.File().Position(inPTX.Span.Start)
	if comment, ok := t.comments[line]; ok {
		start := comment.File().LineStart(comment.line) + column
		finding.Span = syntax.Span{Start: start, End: min(start+inPTX.Span.End-inPTX.Span.Start, start-column+len(comment.File().Line(comment.line)))}
		return []File{{comment.path, comment.Source, []diag.Finding{finding}}}
	}

	chain := t.chain(inPTX.Span.Start)
	if chain == nil {
		main := t.sources.at(t.sources.main)
		if main == nil {
			return nil
		}
		chain = []step{{sourceLine: sourceLine{source: main}}}
	}
	chosen := t.choose(chain)
	if inPTX.Severity == diag.Error && !chain[0].isLibrary {
		chosen = 0 // An instruction that ptxas rejects is mended where it is written.
	}

	at := chain[chosen]
	finding.Span, finding.Notes = at.span(), slices.Concat(t.movedNotes(inPTX), t.chainNotes(chain, chosen), t.ptxNote(inPTX.Span))
	for i, note := range finding.Notes {
		if note.File.Path == at.path {
			finding.Notes[i].File = nil
		}
	}
	return []File{{at.path, at.Source, []diag.Finding{finding}}}
}

// asmStatement matches up to the first semicolon outside a string.
var asmStatement = regexp.MustCompile(`^(?:"(?:\\.|[^"\\])*"|[^;])*`)

// asmHas reports whether the check of asm statements, which needs no compiler, has found the same.
func (t *tracer) asmHas(inPTX diag.Finding) bool {
	const longest = 64 << 10
	chain := t.chain(inPTX.Span.Start)
	if chain == nil || chain[0].isLibrary {
		return false
	}
	l := chain[0]
	statement := l.span()
	statement.End = statement.Start + len(asmStatement.FindString(l.File().Slice(syntax.Span{Start: statement.Start, End: statement.Start + longest})))
	found, _ := l.Findings(lint.Query{Touching: &statement})
	return slices.ContainsFunc(found, func(f diag.Finding) bool {
		return f.Code == inPTX.Code || f.Severity == diag.Error && inPTX.Severity == diag.Error
	})
}

func (t *tracer) movedNotes(inPTX diag.Finding) (notes []diag.Note) {
	for _, note := range inPTX.Notes {
		line, _ := t.PTX.File().Position(note.Span.Start)
		statement := t.PTX.File().StatementAt(note.Span.Start)
		message := demangle(note.Message)
		if comment, ok := t.comments[line]; ok {
			notes = append(notes, comment.note(message))
		} else if statement.Keyword() == ".loc" {
			continue // The notes on the chain say more.
		} else if chain := t.chain(note.Span.Start); chain != nil {
			notes = append(notes, chain[t.choose(chain)].note(message))
		} else {
			notes = append(notes, diag.Note{Span: note.Span, Message: message, File: t.ptxFile()})
		}
	}
	return notes
}

// chainNotes show the innermost step that the user wrote, and the calls that lead to the chosen one.
func (t *tracer) chainNotes(chain []step, chosen int) (notes []diag.Note) {
	const maxCalls = 3
	if inner := max(0, slices.IndexFunc(chain, func(s step) bool { return !s.isLibrary })); inner < chosen {
		notes = append(notes, chain[inner].note(fmt.Sprintf("the instruction comes from %s, here", t.nameOf(chain[inner]))))
	}
	for i := chosen + 1; i < len(chain); i++ {
		if i < chosen+maxCalls || i == len(chain)-1 {
			notes = append(notes, chain[i].note(t.nameOf(chain[i-1])+" is inlined here"))
		}
	}
	return notes
}

func (t *tracer) nameOf(s step) string {
	return cmp.Or(mangled.Own(t.table.Function(s.frame)), "a function")
}

func (t *tracer) ptxNote(span syntax.Span) []diag.Note {
	message := "in the PTX"
	if function, ok := t.module().ScopeAt(span.Start).Outermost().Function(); ok {
		message += " of " + mangled.Display(function.Name())
	}
	if frames := t.table.At(span.Start); len(frames) > 2 {
		message += ", from " + lineinfo.Describe(frames)
	}
	return []diag.Note{{Span: span, Message: message, File: t.ptxFile()}}
}

func (t *tracer) ptxFile() *diag.File { return &diag.File{Path: t.PTXPath, Text: t.PTX.File()} }

var mangledName = regexp.MustCompile(`\b_Z[\w$]+`)

// demangle gives a variable the name that the source uses, and a function its signature.
func demangle(message string) string {
	return mangledName.ReplaceAllStringFunc(message, func(name string) string {
		if function, number, isParameter := strings.Cut(name, "_param_"); isParameter {
			return "parameter " + number + " of " + mangled.Own(function)
		}
		if strings.HasPrefix(name, "_ZZ") {
			return mangled.Own(name)
		}
		return mangled.Display(name)
	})
}
