package cxx

import "slices"

// variable is what the declaration of a parameter or a local shows.
type variable struct {
	offset      int
	isPointer   bool
	isArray     bool
	initialiser []string
}

// variable finds the last declaration of name before offset. It fails for a variable that is
// assigned anywhere, or bound to an asm output, as its value may then be of any kind.
func (f *Function) variable(name string, offset int) (v variable, ok bool) {
	for _, i := range f.fewUsesOf(name) {
		switch declares := f.declares(i); {
		case declares && f.spans[i].Start < offset:
			v, ok = f.declaration(i), true
		case !declares && f.overwrites(i):
			return variable{}, false
		}
	}
	return v, ok
}

// IsPointer reports whether name is declared as a pointer before offset. The function may be nil.
func (f *Function) IsPointer(name string, offset int) bool {
	return f != nil && slices.ContainsFunc(f.usesOf(name), func(i int) bool {
		return f.spans[i].Start < offset && f.declares(i) && f.declaration(i).isPointer
	})
}

// declares reports whether token i is the name in a declaration: a type precedes it, and
// only the start of a statement or parameter precedes that.
func (f *Function) declares(i int) bool {
	if !slices.Contains([]string{"=", ";", ",", ")", "[", "{"}, f.token(i+1)) {
		return false
	}
	j := i - 1
	for f.token(j) == "*" || f.token(j) == "&" || isPointerQualifier(f.token(j)) {
		j--
	}
	if last := f.token(j); last != ">" && (!isName(last) || startsExpression(last)) {
		return false
	}
	if f.spans[i].Start < f.body {
		return true
	}
	for isName(f.token(j)) || f.token(j) == ":" || f.token(j) == ">" || f.token(j) == "<" {
		if startsExpression(f.token(j)) {
			return false
		}
		j--
	}
	before := f.token(j)
	return before == ";" || before == "{" || before == "}" || before == ")" && isName(f.token(j+1)) && j+2 < i
}

func isPointerQualifier(word string) bool {
	return word == "const" || word == "volatile" || word == "__restrict__" || word == "__restrict"
}

func startsExpression(word string) bool { return word == "return" || word == "else" || word == "do" }

func (f *Function) declaration(i int) variable {
	v := variable{offset: f.spans[i].Start, isArray: f.token(i+1) == "["}
	j := i - 1
	for isPointerQualifier(f.token(j)) {
		j--
	}
	v.isPointer = f.token(j) == "*"
	if f.token(i+1) != "=" || v.offset < f.body {
		return v
	}
	end := i + 2
	for ; end < len(f.tokens) && f.tokens[end] != ";" && f.tokens[end] != ","; end++ {
		end = closerOf(f.tokens, end)
	}
	v.initialiser = f.tokens[i+2 : min(end, len(f.tokens))]
	return v
}

// overwrites reports whether token i is the x of x = ... or of "=r"(x).
func (f *Function) overwrites(i int) bool {
	if constraint := f.token(i - 2); f.token(i-1) == "(" && f.token(i+1) == ")" && len(constraint) > 2 && constraint[0] == '"' {
		return constraint[1] == '=' || constraint[1] == '+'
	}
	return f.token(i+1) == "=" && f.token(i+2) != "=" && f.token(i-1) != "*"
}
