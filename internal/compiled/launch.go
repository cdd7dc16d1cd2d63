package compiled

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// copyLaunchComments puts the launch comments above each __global__ function above each of its kernels in the PTX.
func (u *Unit) copyLaunchComments() {
	u.comments = map[int]sourceLine{}
	ptx, origins := u.PTX.File(), u.newTracer()
	var edits []syntax.Edit
	for function := range sem.NewModule(u.module(), sem.Options{}).Functions() {
		if !function.IsKernel() || !function.HasBody() {
			continue
		}
		line, _ := ptx.Position(function.Declaration().Span().Start)
		for _, comment := range launchCommentsAbove(origins.headerOf(function.Body())) {
			u.comments[line+len(edits)] = comment
			edits = append(edits, diag.Insert(ptx.LineStart(line), comment.File().Line(comment.line)+"\n"))
		}
	}
	if edits != nil {
		u.PTX = u.PTX.Edited(syntax.Parse(diag.Apply(ptx.Text(), edits)))
	}
}

// launchCommentsAbove starts at the name of a function, and goes up through its
// template header and attributes to the end of what comes before.
func launchCommentsAbove(name sourceLine) (comments []sourceLine) {
	for above := name; above.source != nil && above.line > 0; {
		above.line--
		text, code := above.File().Line(above.line), above.File().Slice(above.span())
		if launch.IsComment(text) {
			comments = append(comments, above)
		} else if strings.HasPrefix(code, "#include") || strings.ContainsAny(code, ";{}") {
			break
		}
	}
	slices.Reverse(comments)
	return comments
}
