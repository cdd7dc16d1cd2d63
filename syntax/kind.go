package syntax

// Kind says what a [Node] or [Token] is. The comment on each kind lists its
// children; in a broken statement any of them can be missing.
type Kind uint8

// The kinds of statement.
const (
	None        Kind = iota // the zero Node
	Bad                     // text that starts no statement, or is no token
	Instruction             // [Guard] Opcode operand...
	Label                   // Name
	BlockOpen               // {
	BlockClose              // }
	Function                // a header without its body: Keyword... [Directive] [Results] Name [Parameters] Directive...
	Variable                // (Keyword | Directive)... Declarator...
	Directive               // Keyword argument...; also a part of a declaration, such as .align 4
)

// The parts of statements.
const (
	Guard       Kind = iota + 16 // @p or @!p: Name; the operator is "!" or ""
	Opcode                       // the opcode with its modifiers; see [Node.Words]
	Keyword                      // a word that starts with a dot
	Name                         // an identifier
	Results                      // Variable...
	Parameters                   // Variable...
	Declarator                   // (Name | Sink) (Count | Dimension...) [Initializer]
	Count                        // <4>: Integer
	Dimension                    // [4] or []: [Integer]
	Initializer                  // = value: the value
)

// The kinds of operand and value.
const (
	Integer     Kind = iota + 32 // an integer literal or WARP_SZ
	Float                        // 1.5, 0f3FC00000 or 0d3FF8000000000000
	String                       // with its quotes
	Sink                         // _
	Selector                     // %tid.x or %r1.b0: Name Keyword
	Unary                        // -1, !%p or -%r1.h0: the operand
	Binary                       // 1<<4 or name+4: both operands
	Conditional                  // a ? b : c
	Cast                         // (.s64)1: Keyword operand
	Group                        // (1+2): the constant
	List                         // the parenthesised results or arguments of a call
	Vector                       // {a, b}, as an operand or initial value: the elements
	Address                      // [a+4], [tex, {x, y}] or [a].unified: the parts, then [Keyword]
	Element                      // array[i]: Name index, then [Keyword] as in Address
	Pair                         // d|p: both destinations
	Apply                        // generic(v) or 0xFF(v): (Keyword | Integer) operand
	Field                        // width = 4 in a texture's initial value: Keyword value
)

// The kinds that only tokens have.
const (
	Comment     Kind = iota + 64 // also a #line marker
	Punctuation                  // an operator, bracket or separator
)

var kindNames = map[Kind]string{
	None: "None", Bad: "Bad", Instruction: "Instruction", Label: "Label", BlockOpen: "BlockOpen",
	BlockClose: "BlockClose", Function: "Function", Variable: "Variable", Directive: "Directive",
	Guard: "Guard", Opcode: "Opcode", Keyword: "Keyword", Name: "Name", Results: "Results",
	Parameters: "Parameters", Declarator: "Declarator", Count: "Count", Dimension: "Dimension",
	Initializer: "Initializer", Integer: "Integer", Float: "Float", String: "String", Sink: "Sink",
	Selector: "Selector", Unary: "Unary", Binary: "Binary", Conditional: "Conditional", Cast: "Cast",
	Group: "Group", List: "List", Vector: "Vector", Address: "Address", Element: "Element",
	Pair: "Pair", Apply: "Apply", Field: "Field", Comment: "Comment", Punctuation: "Punctuation",
}

// String returns the name of the constant.
func (k Kind) String() string { return kindNames[k] }
