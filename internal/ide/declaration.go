package ide

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// maxQuoted is how much of one piece of the user's text is shown.
const maxQuoted = 240

// compact returns the start of a node on one line, without comments.
func compact(n syntax.Node) string {
	var text strings.Builder
	end := n.Span().Start
	for word := range n.Words() {
		if text.Len() > maxQuoted {
			break
		}
		if word.Span.Start > end {
			text.WriteByte(' ')
		}
		text.WriteString(word.Text)
		end = word.Span.End
	}
	return phrase.Clip(text.String(), maxQuoted, "…")
}

// attributesOf returns what stands before the names of a Variable: ".shared .align 4 .b8".
func attributesOf(variable syntax.Node) string {
	var words []string
	for word := range (sem.Declaration{Node: variable}).Words() {
		words = append(words, compact(word.Node))
	}
	return strings.Join(words, " ")
}

// declarationOf returns the PTX that declares a symbol, without other names of the same statement.
func declarationOf(symbol index.Symbol) string {
	declaration := symbol.Declaration()
	switch {
	case sem.IsFunction(symbol):
		return headerOf(declaration)
	case symbol.Kind() == index.Label:
		return symbol.Name() + ":"
	case isLabel(symbol):
		return symbol.Name() + ": " + compact(sem.DirectiveOf(symbol).Node)
	default:
		return attributesOf(declaration) + " " + compact(symbol.Declarator())
	}
}

// headerOf lays out a function's header, with a line for each parameter unless they are short.
func headerOf(function syntax.Node) string {
	const width, mostParameters = 72, 32
	var text strings.Builder
	for part := range function.Children() {
		switch part.Kind() {
		case syntax.Results:
			text.WriteString(" (" + strings.Join(compactChildren(part), ", ") + ")")
		case syntax.Parameters:
			parameters := compactChildren(part)
			if len(parameters) > mostParameters {
				parameters = append(parameters[:mostParameters], "…")
			}
			if list := strings.Join(parameters, ", "); list == "" || text.Len()+len(list) <= width {
				text.WriteString("(" + list + ")")
			} else {
				text.WriteString("(\n    " + strings.Join(parameters, ",\n    ") + "\n)")
			}
		default:
			text.WriteString(" " + compact(part))
		}
	}
	return strings.TrimPrefix(text.String(), " ")
}

func compactChildren(list syntax.Node) []string {
	var texts []string
	for child := range list.Children() {
		texts = append(texts, compact(child))
	}
	return texts
}

// typeOf sums a symbol up for a list: ".shared .b8[2048]", "kernel".
func typeOf(symbol index.Symbol) string {
	if symbol.Space() == "" {
		return symbol.Kind().String()
	}
	return symbol.Space() + " " + sem.ShapeOf(symbol).String()
}

// sizeOf words the size of a variable. It is empty if that is unknown.
func sizeOf(symbol index.Symbol) string {
	shape := sem.ShapeOf(symbol)
	switch bytes := shape.Bytes(); {
	case bytes <= 0 || shape.Type.Class() == isa.Opaque || shape.Type == isa.Pred:
		return ""
	case bytes >= 1024 && bytes%512 == 0:
		return fmt.Sprintf("%d bytes (%.10g KiB)", bytes, float64(bytes)/1024)
	default:
		return phrase.Counted(bytes, "byte")
	}
}

// commentOn returns the comments directly above a declaration, and the one that ends its line.
func (d Document) commentOn(declaration syntax.Node) (above, beside string) {
	file, span := d.file(), declaration.Span()
	chunk := file.Chunk(file.ChunkAt(span.Start)).Span()
	from := chunk.Start
	if statement := file.StatementAt(span.Start); statement.Span().Start < span.Start {
		from = statement.Span().Start // A parameter.
	} else {
		from = max(from, file.StatementBefore(span.Start).Span().End)
	}
	return commentsAbove(file.Slice(syntax.Span{Start: from, End: span.Start}), from == chunk.Start),
		commentBeside(file.Slice(syntax.Span{Start: span.End, End: chunk.End}))
}

// commentsAbove returns the comments that end text and have lines to themselves.
func commentsAbove(text string, startsLine bool) string {
	const mostLines = 20
	var lines []string
	end := 0
	for token := range syntax.Tokens(text) {
		breaks := strings.Count(text[end:token.Span.Start], "\n")
		ownLine := breaks > 0 || end == 0 && startsLine
		if token.Kind != syntax.Comment || breaks > 1 {
			lines = nil
		}
		if token.Kind == syntax.Comment && ownLine && !isCompilerNote(token.Text) {
			for line := range strings.Lines(token.Text) {
				lines = append(lines, phrase.Clip(strings.TrimSpace(line), maxQuoted, "…"))
			}
		}
		end = token.Span.End
	}
	if strings.Count(text[end:], "\n") > 1 {
		return ""
	}
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], "…", lines[len(lines)-1]) // The last may close a block comment.
	}
	return strings.Join(lines, "\n")
}

// commentBeside returns the comment that starts text, on its first line.
func commentBeside(text string) string {
	text = strings.TrimLeft(text, " \t,")
	if strings.HasPrefix(text, "/") {
		for token := range syntax.Tokens(text) {
			if token.Kind != syntax.Comment || isCompilerNote(token.Text) {
				break
			}
			return phrase.Clip(token.Text, maxQuoted, "…")
		}
	}
	return ""
}

// isCompilerNote recognises the comments of LLVM that only repeat a declaration.
func isCompilerNote(comment string) bool {
	for _, start := range [...]string{"// .globl", "// .weak", "// -- ", "// @", "// %bb.", "#"} {
		if strings.HasPrefix(comment, start) {
			return true
		}
	}
	return strings.HasSuffix(comment, " has been demoted") || comment == "// demoted variable"
}
