package cxx

// evaluate decides the expression of an #if as far as macros allows.
// An operator that conditions on the architecture do not use makes it unknown.
func evaluate(tokens []string, macros Macros) Truth {
	const longest = 1000 // bounds the recursion
	if len(tokens) > longest {
		return Unknown
	}
	e := evaluator{tokenReader{tokens: tokens}, macros}
	result := e.or()
	if e.failed || len(e.tokens) > 0 {
		return Unknown
	}
	return result.truth()
}

type evaluator struct {
	tokenReader
	macros Macros
}

// A tokenReader goes through the tokens of an expression.
type tokenReader struct {
	tokens []string
	failed bool
}

type value struct {
	number int64
	known  bool
}

func (v value) truth() Truth {
	switch {
	case !v.known:
		return Unknown
	case v.number == 0:
		return False
	}
	return True
}

func (t Truth) value() value { return value{int64(t / True), t != Unknown} }

// accept consumes the given characters, each of which is a token.
func (e *tokenReader) accept(operator string) bool {
	for i := range len(operator) {
		if i == len(e.tokens) || e.tokens[i] != operator[i:i+1] {
			return false
		}
	}
	e.tokens = e.tokens[len(operator):]
	return true
}

func (e *tokenReader) expect(operator string) { e.failed = !e.accept(operator) || e.failed }

func (e *tokenReader) take() string {
	if len(e.tokens) == 0 {
		e.failed = true
		return ""
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	return token
}

// or = and { "||" and } .
func (e *evaluator) or() value {
	left := e.and()
	for e.accept("||") {
		left = max(left.truth(), e.and().truth()).value()
	}
	return left
}

// and = comparison { "&&" comparison } .
func (e *evaluator) and() value {
	left := e.comparison()
	for e.accept("&&") {
		left = min(left.truth(), e.comparison().truth()).value()
	}
	return left
}

var comparisons = []struct {
	operator string
	holds    func(a, b int64) bool
}{
	{"==", func(a, b int64) bool { return a == b }},
	{"!=", func(a, b int64) bool { return a != b }},
	{"<=", func(a, b int64) bool { return a <= b }},
	{">=", func(a, b int64) bool { return a >= b }},
	{"<", func(a, b int64) bool { return a < b }},
	{">", func(a, b int64) bool { return a > b }},
}

// comparison = unary [ operator unary ] .
func (e *evaluator) comparison() value {
	left := e.unary()
	for _, c := range comparisons {
		if !e.accept(c.operator) {
			continue
		}
		right := e.unary()
		result := value{known: left.known && right.known}
		if c.holds(left.number, right.number) {
			result.number = 1
		}
		return result
	}
	return left
}

// unary = "!" unary | "(" or ")" | "defined" macro | macro [ arguments ] | number .
func (e *evaluator) unary() value {
	switch token := e.take(); {
	case token == "!":
		return (True - e.unary().truth()).value()
	case token == "(":
		inner := e.or()
		e.expect(")")
		return inner
	case token == "defined":
		parenthesised := e.accept("(")
		_, defined := e.macros(e.take())
		e.failed = parenthesised && !e.accept(")") || e.failed
		return defined.value()
	case isName(token) && len(e.tokens) > 0 && e.tokens[0] == "(":
		e.tokens = e.tokens[min(closerOf(e.tokens, 0)+1, len(e.tokens)):]
		return value{}
	case isName(token) && token != "true" && token != "false":
		number, defined := e.macros(token)
		return value{number, defined != Unknown}
	default:
		literal, ok := integerLiteral(token)
		e.failed = !ok || e.failed
		return value{literal.value, ok}
	}
}
