package cxx

// statementEnd reads the statement whose keyword l has just passed and returns its end.
// A statement that is still being typed ends before the first token that cannot be part of it.
func statementEnd(l *lexer) (end int, hasDirectives, ok bool) {
	if !skipToOpeningParen(l) {
		return 0, false, false
	}
	depth, end := 1, l.at
	var depthAtIf []int
	for depth > 0 || len(depthAtIf) > 0 {
		t := l.next()
		switch c := l.punctuationOf(t); {
		case t.kind == endOfText || t.kind == endOfLine || t.kind == word && isKeyword(t.In(l.text)):
			return end, hasDirectives, true
		case t.kind == directive:
			hasDirectives = true
			depth, depthAtIf = followDirective(l, t, depth, depthAtIf)
		case depth == 0: // this branch has closed the statement, and another may too
			continue
		case depth == 1 && (c == ';' || c == '}' || c == '{'):
			return end, hasDirectives, true
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		end = l.at
	}
	return end, hasDirectives, true
}

// passArguments passes the parentheses of a macro among strings, if they follow and are short.
func (l *lexer) passArguments() bool {
	const longest = 32
	ahead, depth := *l, 0
	for range longest {
		switch ahead.punctuationOf(ahead.next()) {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				*l = ahead
				return true
			}
		}
		if depth <= 0 {
			break
		}
	}
	return false
}

func isKeyword(text string) bool { return text == "asm" || text == "__asm" || text == "__asm__" }

// skipToOpeningParen passes qualifiers, which may be macros for volatile.
func skipToOpeningParen(l *lexer) bool {
	const maxQualifiers = 3
	for range maxQualifiers + 1 {
		if t := l.next(); t.kind != word || isKeyword(t.In(l.text)) {
			return l.punctuationOf(t) == '('
		}
	}
	return false
}

func followDirective(l *lexer, t token, depth int, depthAtIf []int) (int, []int) {
	role := roleOf(directiveName(t.In(l.text)))
	l.restOfDirective()
	switch last := len(depthAtIf) - 1; {
	case role == opensGroup:
		return depth, append(depthAtIf, depth)
	case role == nextBranch && last < 0:
		skipToEndif(l) // the statement began in the branch that ends here
	case role == nextBranch:
		return depthAtIf[last], depthAtIf
	case role == closesGroup && last >= 0:
		return depth, depthAtIf[:last]
	}
	return depth, depthAtIf
}

// skipToEndif gives up on a long way, which each branch on it might go again.
func skipToEndif(l *lexer) {
	const farthest = 16 << 10
	for open, start := 1, l.at; open > 0; {
		if l.at-start > farthest {
			l.text = l.text[:l.at]
		}
		t := l.next()
		if t.kind == endOfText {
			return
		}
		if t.kind != directive {
			continue
		}
		switch roleOf(directiveName(t.In(l.text))) {
		case opensGroup:
			open++
		case closesGroup:
			open--
		default:
		}
		l.restOfDirective()
	}
}
