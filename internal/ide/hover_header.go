package ide

import "github.com/ptx-lsp/ptx-lsp/internal/check"

// describeLowest says how far the header of the module could come down.
func (d Document) describeLowest() Text {
	if d.Fragment {
		return Text{}
	}
	lowest, found := check.LowestFor(d.Index, d.whole())
	if !found {
		return Prose("No one version and target has all that this module uses.")
	}
	text := Paragraphs(
		sentence("Lowest version for this module: PTX %v%v.", lowest.Version, d.describeNeed(lowest.ForVersion)),
		sentence("Lowest target: %v%v.", lowest.Target, d.describeNeed(lowest.ForTarget)))
	if d.Platform.Version == 0 || d.Platform.Target == 0 {
		return text
	}
	if now, best := d.Platform.CUDA(), lowest.CUDA(); now != best {
		return Paragraphs(text, sentence("The oldest CUDA release that loads it is %v; with that header it would be %v.", now, best))
	}
	return Paragraphs(text, sentence("The oldest CUDA release that loads it is %v.", lowest.CUDA()))
}

func (d Document) describeNeed(need check.Need) Text {
	if need.What == "" {
		return Text{}
	}
	return sentence(", for %v on line %v", code(need.What), d.lineOf(need.At.Start))
}
