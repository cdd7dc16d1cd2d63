package syntax

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Constant is the value of a constant expression: a 64-bit integer or a float.
type Constant struct {
	Int      int64   // the bits of an integer
	Float    float64 // the value of a float
	IsFloat  bool
	Single   bool // a float written as 0f..., and so 32 bits wide
	Unsigned bool
}

// IsConstant reports whether n is a literal or an expression of literals.
func (n Node) IsConstant() bool {
	for n.Kind() == Unary || n.Kind() == Binary {
		n = n.First()
	}
	switch n.Kind() {
	case Integer, Float, Conditional, Cast, Group:
		return true
	default:
		return false
	}
}

// Constant evaluates n as ptxas does. The error is nil if it has a value.
func (n Node) Constant() (Constant, *Error) {
	switch n.Kind() {
	case Integer:
		return n.integerValue()
	case Float:
		return n.floatValue()
	case Group:
		return n.First().Constant()
	case Unary:
		return n.unaryValue()
	case Binary:
		return n.binaryValue()
	case Cast:
		return n.castValue()
	case Conditional:
		return n.conditionalValue()
	default:
		return n.badConstant("expected a constant")
	}
}

func (n Node) badConstant(message string) (Constant, *Error) {
	return Constant{}, &Error{Code: "bad-constant", Span: n.Span(), Message: message}
}

func (n Node) integerValue() (Constant, *Error) {
	digits, base := n.Text(), uint64(10)
	if digits == "WARP_SZ" {
		return Constant{Int: 32}, nil
	}
	digits, unsigned := strings.CutSuffix(digits, "U")
	if len(digits) > 1 && digits[0] == '0' {
		switch digits[1] | 0x20 {
		case 'x':
			digits, base = digits[2:], 16
		case 'b':
			digits, base = digits[2:], 2
		default:
			base = 8
		}
	}
	var value uint64
	for _, digit := range []byte(digits) {
		// ptxas looks only at the top bit, so 2^64 passes and wraps to 0.
		if value > math.MaxInt64 {
			return n.badConstant("this integer does not fit in 64 bits")
		}
		if digit > '9' {
			digit = (digit | 0x20) - 'a' + '0' + 10
		}
		value = value*base + uint64(digit-'0')
	}
	return Constant{Int: int64(value), Unsigned: unsigned || value > math.MaxInt64}, nil
}

func (n Node) floatValue() (Constant, *Error) {
	text := n.Text()
	if len(text) > 2 && text[0] == '0' && (text[1]|0x20 == 'f' || text[1]|0x20 == 'd') {
		bits, _ := strconv.ParseUint(text[2:], 16, 64) // The scanner has checked the digits.
		if text[1]|0x20 == 'f' {
			return Constant{Float: float64(math.Float32frombits(uint32(bits))), IsFloat: true, Single: true}, nil
		}
		return Constant{Float: math.Float64frombits(bits), IsFloat: true}, nil
	}
	const smallestNormal = 0x1p-1022
	value, err := strconv.ParseFloat(text, 64)
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	if err != nil || value < smallestNormal && strings.ContainsAny(mantissa, "123456789") {
		return n.badConstant("this number is outside the range of a 64-bit float")
	}
	return Constant{Float: value, IsFloat: true}, nil
}

// intOperand evaluates an operand that cannot be a float.
func (n Node) intOperand(operator string) (Constant, *Error) {
	value, err := n.Constant()
	if err == nil && value.IsFloat {
		return n.badConstant(operator + " takes integers, not floats")
	}
	return value, err
}

func (n Node) unaryValue() (Constant, *Error) {
	switch operator := n.Operator(); operator {
	case "+":
		return n.First().Constant()
	case "-":
		value, err := n.First().Constant()
		if value.IsFloat {
			return Constant{Float: -value.Float, IsFloat: true}, err
		}
		value.Int = -value.Int
		return value, err
	case "!":
		value, err := n.First().intOperand(operator)
		return truth(value.Int == 0), err
	default:
		value, err := n.First().intOperand(operator)
		return Constant{Int: ^value.Int, Unsigned: true}, err
	}
}

func (n Node) castValue() (Constant, *Error) {
	to := n.First()
	if to.Text() != ".s64" && to.Text() != ".u64" {
		return to.badConstant("a constant can be cast only to .s64 or .u64")
	}
	value, err := to.Next().intOperand("a cast")
	value.Unsigned = to.Text() == ".u64"
	return value, err
}

func (n Node) conditionalValue() (Constant, *Error) {
	condition, err := n.First().intOperand("?:")
	yes, yesErr := n.First().Next().intOperand("?:")
	no, noErr := n.First().Next().Next().intOperand("?:")
	if condition.Int == 0 {
		yes.Int = no.Int
	}
	return Constant{Int: yes.Int, Unsigned: yes.Unsigned || no.Unsigned}, cmp.Or(err, yesErr, noErr)
}

func (n Node) binaryValue() (Constant, *Error) {
	a, aErr := n.First().Constant()
	b, bErr := n.First().Next().Constant()
	operator := n.Operator()
	switch {
	case aErr != nil || bErr != nil:
		return Constant{}, cmp.Or(aErr, bErr)
	case a.IsFloat != b.IsFloat:
		return n.badConstant("a constant cannot mix an integer and a float")
	case (operator == "/" || operator == "%") && b.Int == 0 && b.Float == 0:
		return n.badConstant("division by zero")
	case !a.IsFloat:
		return integerOperation(operator, a, b), nil
	}
	result := Constant{IsFloat: true}
	switch operator {
	case "+":
		result.Float = a.Float + b.Float
	case "-":
		result.Float = a.Float - b.Float
	case "*":
		result.Float = a.Float * b.Float
	case "/":
		result.Float = a.Float / b.Float
	case "<", ">", "<=", ">=", "==", "!=":
		result = comparison(operator, cmp.Compare(a.Float, b.Float))
	default:
		return n.badConstant(operator + " takes integers, not floats")
	}
	return result, nil
}

func integerOperation(operator string, a, b Constant) Constant {
	x, y, unsigned := uint64(a.Int), uint64(b.Int), a.Unsigned || b.Unsigned
	of := func(bits uint64, unsigned bool) Constant { return Constant{Int: int64(bits), Unsigned: unsigned} }
	switch operator {
	case "+":
		return of(x+y, unsigned)
	case "-":
		return of(x-y, unsigned)
	case "*":
		return of(x*y, unsigned)
	case "/":
		if unsigned {
			return of(x/y, true)
		}
		return Constant{Int: a.Int / b.Int}
	case "%":
		return of(x%y, true)
	case "<<":
		return of(x<<y, a.Unsigned)
	case ">>":
		if a.Unsigned {
			return of(x>>y, true)
		}
		return Constant{Int: a.Int >> y}
	case "&":
		return of(x&y, true)
	case "|":
		return of(x|y, true)
	case "^":
		return of(x^y, true)
	case "&&":
		return truth(x != 0 && y != 0)
	case "||":
		return truth(x != 0 || y != 0)
	}
	if unsigned {
		return comparison(operator, cmp.Compare(x, y))
	}
	return comparison(operator, cmp.Compare(a.Int, b.Int))
}

func comparison(operator string, order int) Constant {
	if operator == "!=" {
		return truth(order != 0)
	}
	return truth(strings.Contains(operator, [...]string{"<", "=", ">"}[order+1]))
}

func truth(holds bool) Constant {
	if holds {
		return Constant{Int: 1}
	}
	return Constant{}
}
