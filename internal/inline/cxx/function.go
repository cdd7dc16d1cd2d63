package cxx

import (
	"slices"
	"strings"
	"sync"
)

// Function is a function definition, from the start of its head to its closing brace.
type Function struct {
	Span
	text      string
	body      int  // the offset of the opening brace
	testsArch bool // its C++ code, not only its directives, reads __CUDA_ARCH__

	marksOnce          sync.Once
	isKernel, isDevice bool

	lexOnce    sync.Once
	tokens     []string
	spans      []Span
	uses       map[string][]int // the indices in tokens of each name
	directives []placedDirective
}

type placedDirective struct {
	offset int
	role   directiveRole
}

// marks reports whether the function is __global__, and so is never inlined, and whether it is
// for the GPU alone, which __device__ or a macro such as CUTLASS_DEVICE says too.
func (f *Function) marks() (isKernel, isDevice bool) {
	if f == nil {
		return false, false
	}
	f.marksOnce.Do(func() {
		head := words(f.text[f.Start:f.body])
		f.isKernel = slices.Contains(head, "__global__")
		f.isDevice = f.isKernel || slices.ContainsFunc(head, isDeviceMark) && !slices.ContainsFunc(head, isHostMark)
	})
	return f.isKernel, f.isDevice
}

func isDeviceMark(word string) bool {
	return word == "__device__" || strings.HasSuffix(word, "_DEVICE") || strings.HasSuffix(word, "_DEVICE_API")
}

func isHostMark(word string) bool { return word == "__host__" || strings.Contains(word, "HOST") }

// usesOf returns the index of each token that is the variable name, and not a member so named.
func (f *Function) usesOf(name string) []int {
	f.lexOnce.Do(f.lex)
	return f.uses[name]
}

// fewUsesOf gives up on a name of generated code, where going through its uses for each
// statement would take quadratic time.
func (f *Function) fewUsesOf(name string) []int {
	const most = 500
	if uses := f.usesOf(name); len(uses) <= most {
		return uses
	}
	return nil
}

func (f *Function) lex() {
	f.uses = map[string][]int{}
	l := lexer{text: f.text[:f.End], at: f.Start, midLine: true}
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.kind == directive {
			f.directives = append(f.directives, placedDirective{t.Start, roleOf(directiveName(t.In(f.text)))})
			l.restOfDirective()
			continue
		}
		i := len(f.tokens)
		f.tokens, f.spans = append(f.tokens, t.In(f.text)), append(f.spans, t.Span)
		if isMember := f.token(i-1) == "." || f.token(i-1) == ">" && f.token(i-2) == "-"; t.kind == word && !isMember {
			f.uses[f.tokens[i]] = append(f.uses[f.tokens[i]], i)
		}
	}
}

// token returns the text of a token, and "" for an index out of range.
func (f *Function) token(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	return f.tokens[i]
}
