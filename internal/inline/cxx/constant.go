package cxx

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Integer returns the value of a constant expression of literals, casts, arithmetic and the
// sizes of built-in types. As nvcc does for an "n" operand, it reads the bits of the result as
// signed: 0xffffffff is -1.
func Integer(expression string) (int64, bool) {
	const longest = 200 // bounds the recursion
	e := constantEvaluator{tokenReader{tokens: words(expression)}}
	if len(e.tokens) > longest {
		return 0, false
	}
	result := e.binary(0)
	return result.as(integerType{bits: result.bits}).value, !e.failed && len(e.tokens) == 0
}

type integerType struct {
	bits     int
	unsigned bool
}

var intType = integerType{bits: 32}

// An integer is a value of a C++ type, extended to 64 bits as that type demands.
type integer struct {
	integerType
	value int64
}

func (i integer) as(t integerType) integer {
	spare := 64 - t.bits
	if t.unsigned {
		return integer{t, int64(uint64(i.value<<spare) >> spare)}
	}
	return integer{t, i.value << spare >> spare}
}

func (i integer) promoted() integer {
	if i.bits < intType.bits {
		return i.as(intType)
	}
	return i
}

type constantEvaluator struct{ tokenReader }

// precedence lists the binary operators, loosest first.
var precedence = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

func (e *constantEvaluator) binary(level int) integer {
	if level == len(precedence) {
		return e.unary()
	}
	left := e.binary(level + 1)
	for !e.failed {
		i := slices.IndexFunc(precedence[level], e.accept)
		if i < 0 {
			break
		}
		left = e.apply(precedence[level][i], left.promoted(), e.binary(level+1).promoted())
	}
	return left
}

func (e *constantEvaluator) apply(operator string, a, b integer) integer {
	isShift := operator == "<<" || operator == ">>"
	if !isShift {
		if b.bits > a.bits || b.bits == a.bits && b.unsigned {
			a = a.as(b.integerType)
		}
		b = b.as(a.integerType)
	}
	x, y := a.value, b.value
	isHuge := a.unsigned && (x < 0 || y < 0) // Go's signed operators would misread it.
	switch {
	case operator == "|":
		x |= y
	case operator == "^":
		x ^= y
	case operator == "&":
		x &= y
	case operator == "+":
		x += y
	case operator == "-":
		x -= y
	case operator == "*":
		x *= y
	case isHuge, isShift && (y < 0 || y >= int64(a.bits)), !isShift && y == 0:
		e.failed = true
	case operator == "<<":
		x <<= y
	case operator == ">>":
		x >>= y
	case operator == "/":
		x /= y
	default:
		x %= y
	}
	return integer{value: x}.as(a.integerType)
}

// unary = ( "-" | "+" | "~" | "(" type ")" ) unary | "(" binary ")" | "sizeof" "(" type ")" | cast | literal .
func (e *constantEvaluator) unary() integer {
	switch token := e.take(); token {
	case "+":
		return e.unary().promoted()
	case "-", "~":
		operand := e.unary().promoted()
		if operand.value = ^operand.value; token == "-" {
			operand.value++
		}
		return operand.as(operand.integerType)
	case "(":
		if t, ok := integerTypes[e.typeBefore(")")]; ok {
			e.skipPast(")")
			return e.unary().as(t)
		}
		inner := e.binary(0)
		e.expect(")")
		return inner
	case "sizeof":
		e.expect("(")
		size := sizeOf(e.typeBefore(")"))
		e.skipPast(")")
		e.failed = e.failed || size == 0
		return integer{integerTypes["size_t"], size}
	case "static_cast":
		e.expect("<")
		token = e.typeBefore(">")
		e.skipPast(">")
		return e.conversion(token)
	default:
		if literal, ok := integerLiteral(token); ok {
			return literal
		}
		return e.conversion(token)
	}
}

func (e *constantEvaluator) conversion(typeName string) integer {
	t, ok := integerTypes[typeName]
	if e.failed = e.failed || !ok || len(e.tokens) == 0 || e.tokens[0] != "("; e.failed {
		return integer{integerType: intType}
	}
	return e.unary().as(t)
}

// typeBefore spells the tokens up to a closing one as the name of a type, and consumes none.
func (e *constantEvaluator) typeBefore(closer string) string {
	name := strings.Join(e.tokens[:max(0, slices.Index(e.tokens, closer))], " ")
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "const "), "cuda : : "), "std : : ")
}

func (e *constantEvaluator) skipPast(closer string) {
	e.tokens = e.tokens[max(0, slices.Index(e.tokens, closer)):]
	e.expect(closer)
}

// integerTypes leaves out long and plain char, whose size and sign depend on the host.
var integerTypes = map[string]integerType{
	"int8_t": {8, false}, "uint8_t": {8, true}, "signed char": {8, false}, "unsigned char": {8, true},
	"int16_t": {16, false}, "uint16_t": {16, true}, "short": {16, false}, "unsigned short": {16, true},
	"int32_t": {32, false}, "uint32_t": {32, true}, "int": {32, false}, "unsigned": {32, true}, "unsigned int": {32, true},
	"int64_t": {64, false}, "uint64_t": {64, true}, "long long": {64, false}, "unsigned long long": {64, true}, "size_t": {64, true},
}

// vectorType leaves out three elements, which OpenCL C pads to four and CUDA does not.
var vectorType = regexp.MustCompile(`^(?:u|__nv_|nv_|__)?(char|short|int|longlong|half|bfloat16|float|double)([124]?)$`)

var elementSizes = map[string]int64{"char": 1, "short": 2, "half": 2, "bfloat16": 2, "int": 4, "float": 4, "longlong": 8, "double": 8}

// sizeOf returns 0 for a type that is not built in.
func sizeOf(typeName string) int64 {
	if t, ok := integerTypes[typeName]; ok {
		return int64(t.bits / 8)
	}
	parts := vectorType.FindStringSubmatch(typeName)
	if parts == nil {
		return 0
	}
	count, _ := strconv.ParseInt(parts[2], 10, 64) // A scalar has none.
	return elementSizes[parts[1]] * max(count, 1)
}

// integerLiteral gives a literal the first type that holds it, as C++ does.
func integerLiteral(text string) (integer, bool) {
	switch text {
	case "true":
		return integer{intType, 1}, true
	case "false":
		return integer{intType, 0}, true
	}
	digits := strings.TrimRight(text, "uUlL")
	value, err := strconv.ParseUint(strings.ReplaceAll(digits, "'", ""), 0, 64)
	if err != nil {
		return integer{integerType: intType}, false
	}
	suffix := strings.ToLower(text[len(digits):])
	t := integerType{32, strings.Contains(suffix, "u")}
	mayBeUnsigned := t.unsigned || text[0] == '0'
	if strings.Contains(suffix, "l") || value>>32 != 0 || value>>31 != 0 && !mayBeUnsigned {
		t.bits = 64
	}
	t.unsigned = t.unsigned || value>>(t.bits-1) != 0
	return integer{t, int64(value)}, true
}
