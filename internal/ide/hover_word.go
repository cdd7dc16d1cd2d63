package ide

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// describeWord explains a directive, state space, type or target.
func (d Document) describeWord(word string) Text {
	if directive := isa.LookupDirective(word); directive != nil {
		return d.describeDirective(directive)
	}
	if target, ok := isa.ParseTarget(word); ok {
		return d.describeTarget(word, target)
	}
	if t, ok := isa.ParseType(word); ok && strings.HasPrefix(word, ".") {
		return sentence("%v: %v.", code(word), t.Description())
	}
	return Text{}
}

func (d Document) describeDirective(directive *isa.Directive) Text {
	var removed Text
	if directive.Removed != 0 {
		removed = sentence("Removed in PTX %v.", directive.Removed)
	}
	return Paragraphs(codeBlock("ptx", directive.Usage), Prose(directive.Doc), d.describeGate(directive.Gate), removed, manualLink(directive.Manual))
}

func (d Document) describeTarget(word string, target isa.Target) Text {
	architecture := target.Architecture()
	if gpus := target.GPUs(); gpus != "" {
		architecture += " (" + gpus + ")"
	}
	var reach Text
	switch target.Suffix() {
	case "a":
		reach = sentence("The suffix %v adds the architecture-specific features of this one chip, so the code runs on no other.", code("a"))
	case "f":
		reach = sentence("The suffix %v adds the features of this family, so the code runs only on this and later chips of the family.", code("f"))
	default:
		reach = Prose("The code also runs on later architectures.")
	}
	since := sentence("Needs PTX %v (CUDA %v) or later.", target.Since(), isa.Platform{Target: target}.CUDA())
	if d.Platform.Version != 0 && !target.ExistsIn(d.Platform.Version) {
		since = sentence("%v This module is PTX %v.", since, d.Platform.Version)
	}
	return Paragraphs(sentence("%v: %v.", code(word), architecture), reach, since)
}

func describeVersion(number string) Text {
	version, known := isa.ParseVersion(number)
	if !known || version.CUDA() == "" {
		return Text{}
	}
	return sentence("PTX %v came with CUDA %v. Older toolkits and drivers refuse it.", version, version.CUDA())
}

func (d Document) describeSpecial(special *isa.SpecialRegister) Text {
	if special == nil {
		return Text{}
	}
	return Paragraphs(codeBlock("ptx", specialType(special)+" "+special.Name), Prose(special.Doc), d.describeGate(special.Gate), manualLink(special.Manual))
}

func specialType(special *isa.SpecialRegister) string {
	if special.Vector {
		return ".sreg .v4 ." + special.Type.String()
	}
	return ".sreg ." + special.Type.String()
}

// describeGate says what something needs, and whether the module falls short of that.
func (d Document) describeGate(gate isa.Gate) Text {
	needs := gate.String()
	switch {
	case needs == "":
		return Text{}
	case gate.Allows(d.Platform):
		return sentence("Needs %v.", needs)
	}
	var has []string
	if d.Platform.Version != 0 {
		has = append(has, "PTX "+d.Platform.Version.String())
	}
	if d.Platform.Target != 0 {
		has = append(has, d.Platform.Target.String())
	}
	return sentence("Needs %v, but this code is for %v.", needs, strings.Join(has, " and "))
}
