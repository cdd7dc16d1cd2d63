package isa

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/spell"
)

// foreignOps maps names from LLVM, CUDA and assembly languages to the ops that do their work.
var foreignOps = map[string][]string{
	"load": {"ld"}, "ldg": {"ld.global"}, "lds": {"ld.shared"},
	"store": {"st"}, "stg": {"st.global"}, "sts": {"st.shared"},
	"br": {"bra"}, "jmp": {"bra"}, "goto": {"bra"}, "return": {"ret"},
	"fadd": {"add"}, "iadd": {"add"}, "fsub": {"sub"}, "fmul": {"mul"}, "imul": {"mul.lo"},
	"ffma": {"fma.rn"}, "imad": {"mad.lo"}, "fdiv": {"div.rn"}, "sdiv": {"div"}, "udiv": {"div"},
	"mod": {"rem"}, "srem": {"rem"}, "urem": {"rem"}, "lshr": {"shr"}, "ashr": {"shr"}, "sar": {"shr"},
	"cmp": {"setp"}, "icmp": {"setp"}, "fcmp": {"setp"}, "select": {"selp"}, "move": {"mov"},
	"exp2": {"ex2"}, "exp": {"ex2"}, "log2": {"lg2"}, "log": {"lg2"}, "atomic": {"atom"},
	"syncthreads": {"bar.sync"}, "__syncthreads": {"bar.sync"},
}

// unknownOp explains a spelling whose first word starts no op's name.
func (d *diagnosis) unknownOp() Mistake {
	word, modifiers := d.words[0], d.words[1:]
	var roots []string
	for _, name := range OpNames() {
		root, _, _ := strings.Cut(name, ".")
		roots = append(roots, root)
	}
	near, foreign := foreignOps[word]
	if foreign {
		roots = near
	}
	viable := slices.DeleteFunc(slices.Compact(slices.Clone(roots)), func(root string) bool {
		return newSpelling(join(root, modifiers)).Matches == nil
	})
	if !foreign {
		near, viable = nearest(word, roots), nearest(word, viable)
	}
	mistake := d.blame(0, "%s is not an instruction", word)
	for _, root := range viable {
		mistake.Repairs = append(mistake.Repairs, join(root, modifiers))
	}
	if len(viable) > 0 {
		near = viable
	}
	if len(near) > 0 {
		mistake.Message += "; did you mean " + OneOf(near) + "?"
	}
	return mistake
}

// habitualModifier recognises a modifier from another language, or a type that PTX
// spells differently here. It returns the choices that mean the same, and the reason.
func habitualModifier(word string, choices []string) (likely []string, why string) {
	t, isType := ParseType(word)
	switch bits := strings.TrimPrefix(word, "i"); {
	case bits != word && isTypeName("s"+bits):
		likely, why = []string{"s" + bits, "u" + bits, "b" + bits}, "integer types in PTX say whether they are signed"
	case word == "i1":
		likely, why = []string{"pred"}, "a truth value is a predicate"
	case isType && (t == F16 || t == F16x2 || t.Class() == Packed) && !slices.ContainsFunc(choices, isHalfType):
		likely, why = []string{UntypedOf(t.Bits()).String()}, "it treats such values as plain bits"
	case foreignTypes[word] != "":
		likely, why = []string{foreignTypes[word]}, "PTX has another name for that type"
	}
	return slices.DeleteFunc(likely, func(w string) bool { return !slices.Contains(choices, w) }), why
}

var foreignTypes = map[string]string{
	"float": "f32", "double": "f64", "half": "f16", "int": "s32", "uint": "u32",
	"fp16": "f16", "fp32": "f32", "fp64": "f64", "bfloat16": "bf16",
}

// nearest returns the candidates of which word could be a misspelling.
func nearest(word string, candidates []string) []string {
	return spell.Nearest(word, slices.Values(candidates))
}

// describeChoices words what is missing: "a rounding mode: .rn, .rz, .rm or .rp".
func describeChoices(choices []string) string {
	allIn := func(words string) bool {
		return !slices.ContainsFunc(choices, func(c string) bool { return !slices.Contains(strings.Fields(words), c) })
	}
	switch {
	case len(choices) == 1:
		return dotted(choices)
	case allIn("rn rz rm rp rna rs rni rzi rmi rpi"):
		return "a rounding mode: " + dotted(choices)
	case allIn("cta cluster gpu sys"):
		return "a scope: " + dotted(choices)
	case slices.Contains(choices, "eq"):
		return "a comparison: " + dotted(choices)
	case !slices.ContainsFunc(choices, func(c string) bool { return !isTypeName(c) }):
		return "a type: " + dotted(choices)
	}
	return dotted(choices)
}

// dotted lists modifiers as prose, and cuts a long list short.
func dotted(words []string) string {
	const most = 18
	var list []string
	for _, word := range words[:min(len(words), most)] {
		list = append(list, "."+word)
	}
	if len(words) > most {
		list = append(list, "another")
	}
	return OneOf(list)
}

func isTypeName(word string) bool { return typesByName[word] != NoType }

func isHalfType(word string) bool { return word == "f16" || word == "f16x2" }
