package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// A role is what a parameter means to us.
type role uint8

const (
	otherRole role = iota
	templateRole
	constraintsRole
	inputsRole
	updatedRole
	resultsRole
	packRole
	pureRole
	effectsRole
	roles
)

var roleOf = map[string]role{
	"asm": templateRole, "asm_string": templateRole, "ptx_code": templateRole,
	"constraints": constraintsRole, "constraint": constraintsRole,
	"args": inputsRole, "operands_": inputsRole, "read_only_args": inputsRole,
	"read_write_args": updatedRole,
	"dtype":           resultsRole, "res": resultsRole, "write_only_types": resultsRole, "write_only_args": resultsRole,
	"pack": packRole, "is_pure": pureRole, "has_side_effects": effectsRole, "side_effect": effectsRole,
}

// A family is a library's way to read a call.
type family uint8

const (
	triton family = iota
	gluon
	mlir
	llvmlite
	cute
)

// A signature is that of a function that takes a template.
type signature struct {
	name       string
	family     family
	parameters []string // those that can be given by position
	effects    string   // the parameter that turns side effects on, if they are off without it
}

// signatures with one name are told apart by where the template stands.
var signatures = []signature{
	{"inline_asm_elementwise", triton, []string{"asm", "constraints", "args", "dtype", "is_pure", "pack"}, ""},
	{"inline_asm", mlir, []string{"res", "operands_", "asm_string", "constraints"}, "has_side_effects"},
	{"InlineAsmOp", mlir, []string{"res", "operands_", "asm_string", "constraints"}, "has_side_effects"},
	{"inline_asm", gluon, []string{"asm", "constraints", "args", "result_types", "is_pure"}, ""},
	{"InlineAsm", llvmlite, []string{"ftype", "asm", "constraint", "side_effect"}, "side_effect"},
	{"asm", llvmlite, []string{"ftype", "asm", "constraint", "args", "side_effect"}, ""},
	{"inline_ptx", cute, []string{"write_only_args", "read_only_args", "read_write_args", "ptx_code"}, ""},
	{"inline_ptx", cute, []string{"ptx_code"}, ""},
}

// callMarks are in every source that has such a call, or else it has "asm(".
var callMarks = []string{"inline_asm", "InlineAsm", "inline_ptx"}

// A call has its arguments sorted by role. Its texts count from the start of the site, and its tokens do not.
type call struct {
	signature
	source    string
	start     int
	list      host.Token
	arguments [roles]host.Tokens
	isPartial bool // there may be more arguments than it shows

	template, constraints *host.Text
}

// readCall adds a site if tokens[i] is the name in a call that takes a template.
func (e evaluator) readCall(tokens host.Tokens, i int) {
	if tokens[i].Kind != host.Word || tokens.At(i+1).Text != "(" || startsDefinition(tokens.At(i-1).Text) {
		return
	}
	name := tokens[i].Text
	if tokens.At(i-1).Text != "." {
		name = e.unaliased(name)
	}
	var alternatives []call
	for _, candidate := range signatures {
		// Libraries wrap CuTe's function under similar names, and its references are unmistakable.
		isWrapper := candidate.family == cute && name != candidate.name && strings.Contains(name, candidate.name)
		if name != candidate.name && !isWrapper || !e.spendOn(tokens[i:i+2]) {
			continue
		}
		c := call{signature: candidate, source: e.source, start: tokens[i].Start, list: tokens[i+1], isPartial: isWrapper}
		c.sortArguments()
		found := e.alternativesOf(c)
		if slices.ContainsFunc(found, func(c call) bool { return len(c.template.Literals()) > 0 }) {
			alternatives = found
			break
		}
		if !isWrapper {
			alternatives = found // It counts as a site that is not checked.
		}
	}
	if len(alternatives) > 0 {
		e.sites = append(e.sites, e.site(alternatives))
	}
}

// unaliased returns the last name of what a function is imported or assigned from.
func (e evaluator) unaliased(name string) string {
	if bindings, _ := e.lookup(name); len(bindings) == 1 {
		if alias := bindings[0].value; alias.At(len(alias)-2).Text == "." {
			return alias[len(alias)-1].Text
		}
	}
	return name
}

func startsDefinition(word string) bool { return word == "def" || word == "class" }

func (c *call) sortArguments() {
	c.isPartial = c.isPartial || c.list.IsOpen
	parameters := c.parameters
	for _, argument := range c.list.Inner.Split(",") {
		switch name := argument.At(0).Text; {
		case name == "*":
			c.isPartial, parameters = true, nil
		case argument.At(1).Text == "=":
			if roleOf[name] != templateRole || slices.Contains(c.parameters, name) {
				c.arguments[roleOf[name]] = argument[2:]
			}
		case len(parameters) > 0:
			c.arguments[roleOf[parameters[0]]], parameters = argument, parameters[1:]
		}
	}
}

// constraints takes a tuple of strings for their list with commas.
func (e evaluator) constraints(tokens host.Tokens) *host.Text {
	entries, ok := elements(tokens)
	if !ok {
		return e.value(tokens)
	}
	text := new(host.Text)
	for i, entry := range entries {
		if i > 0 {
			text.AddComputed(",", host.Span{Start: entry.Span().Start, End: entry.Span().Start})
		}
		text.Append(e.value(entry))
	}
	return text
}

// elements returns those of a list or a tuple that shows how many it has.
func elements(tokens host.Tokens) ([]host.Tokens, bool) {
	group := tokens.At(0)
	parts := group.Inner.Split(",")
	isList := group.Text == "[" || group.Text == "(" && (len(parts) == 0 || group.Inner.Index(",") >= 0)
	return parts, len(tokens) == 1 && isList && !group.IsOpen && group.Inner.Index("for", "lambda") < 0 &&
		!slices.ContainsFunc(parts, func(part host.Tokens) bool { return len(part) == 0 || part[0].Text == "*" })
}

func (e evaluator) site(alternatives []call) host.Site {
	first := alternatives[0]
	site := host.Site{
		Span: host.Span{Start: first.start, End: first.list.End}, Reach: host.MaybeCompiled,
		Function: e.scope, OnDevice: e.isForNVIDIA(first),
	}
	key := []string{first.name, e.source[site.Start:site.End]}
	for _, c := range alternatives {
		site.Elsewhere = slices.Concat(site.Elsewhere, c.template.Literals(), c.constraints.Literals())
		key = append(key, strconv.Itoa(int(c.family)), strconv.FormatBool(c.isPartial), c.template.Key(), c.constraints.Key())
	}
	site.Key = strings.Join(key, " ")
	site.Read = func() (statements []host.Statement) {
		for i, c := range alternatives {
			read := c.readLLVM
			if c.family == cute {
				read = c.readCute
			}
			statements = append(statements, read())
			statements[i].Branches = []int{i}
		}
		return statements
	}
	return site
}

// isForNVIDIA judges by all but the template. Triton serves other GPUs too, and llvmlite mostly CPUs.
func (f *file) isForNVIDIA(c call) bool {
	if c.family == triton || c.family == gluon {
		return !strings.ContainsAny(strings.ReplaceAll(c.constraints.String(), "~{memory}", ""), "vsaw{")
	}
	return c.family == cute || c.family == mlir && f.usesCutlass
}

// spanOf returns where some tokens of the call are in its site.
func (c *call) spanOf(tokens host.Tokens) host.Span { return host.Shift(tokens.Span(), -c.start) }

// word returns an argument that is one token, such as True or 4.
func (c *call) word(r role) string {
	if len(c.arguments[r]) != 1 {
		return ""
	}
	return c.arguments[r][0].Text
}
