package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	missingHeader      diag.Code = "missing-header"
	missingAddressSize diag.Code = "missing-address-size"
	badHeader          diag.Code = "bad-header"
	newerVersion       diag.Code = "newer-version"
)

var hiddenByReturns = regexp.MustCompile(`//[^\n]*\r[ \t]*\.version`)

// header checks that the module starts with .version, .target and .address_size.
// Whether those that exist stand in the right place is up to each of them.
func (c *checker) header() {
	c.reported = 0
	if c.options.Fragment {
		return
	}
	file := c.Index.File()
	version, target := c.Index.Directive(".version"), c.Index.Directive(".target")
	first := c.firstStatement()
	if startsGarbled(first) {
		return
	}
	lineBreak := diag.LineBreak(file)
	switch {
	case c.headerless && hiddenByReturns.MatchString(file.Slice(syntax.Span{End: 4 << 10})):
		c.errorf(missingHeader, syntax.Span{}, "the lines end in bare carriage returns, so for ptxas the first comment hides .version; save the file with LF or CRLF")
	case c.headerless:
		header := ".version 8.0" + lineBreak + ".target sm_80" + lineBreak + ".address_size 64" + lineBreak + lineBreak
		c.errorf(missingHeader, firstWord(first), "a PTX module starts with .version and .target").
			Fix("Add the module header", diag.Insert(file.LineStart(lineOf(file, first.Span().Start)), header))
	case !version.Exists():
		since := max(c.Platform.Target.Since(), 60)
		c.errorf(missingHeader, firstWord(first), "a PTX module starts with .version").
			Fix("Add .version "+since.String(), diag.InsertLine(file, first.Span().Start, ".version "+since.String()))
	case !target.Exists():
		line := ".target " + c.defaultTarget().String()
		c.errorf(missingHeader, version.Span(), ".target must follow .version").
			Fix("Add "+line, diag.Insert(version.Span().End, lineBreak+line))
	case !c.Index.Directive(".address_size").Exists() && c.Platform.Version >= 23:
		c.warnf(missingAddressSize, firstWord(target), "no .address_size follows .target, so PTX assumes 32-bit addresses").
			Fix("Add .address_size 64", diag.Insert(target.Span().End, lineBreak+".address_size 64"))
	}
}

// startsGarbled reports whether a directive of the header may be there, but misspelt.
func startsGarbled(s syntax.Node) bool {
	for ; s.Keyword() == ".version" || s.Keyword() == ".target"; s = s.Next() {
		if s.Broken() {
			return true
		}
	}
	return s.Kind() == syntax.Bad && strings.HasPrefix(s.Text(), ".")
}

// firstStatement passes over a byte order mark, which has its own error.
func (m *module) firstStatement() syntax.Node {
	first := m.Index.File().Chunk(0).First()
	if first.Text() == "\uFEFF" {
		return first.Next()
	}
	return first
}

func (c *checker) defaultTarget() (best isa.Target) {
	for target := range isa.Targets() {
		if target.Number() <= 80 && (c.Platform.Version == 0 || target.Since() <= c.Platform.Version) {
			best = target
		}
	}
	return best
}

func firstWord(n syntax.Node) syntax.Span {
	for word := range n.Words() {
		return word.Span
	}
	return n.Span()
}

func lineOf(file *syntax.File, offset int) int {
	line, _ := file.Position(offset)
	return line
}

// follows reports whether the statement before is one of these directives, or may be meant as one.
func (c *checker) follows(keywords ...string) bool {
	return slices.Contains(keywords, c.previous().Keyword()) || c.previous().Broken() && c.previous().Kind() == syntax.Bad
}

func (c *checker) versionDirective(s sem.Directive) {
	if first := c.Index.Directive(".version"); first != s.Node {
		c.errorf(misplacedStatement, s.Word().Span(), "a module has only one .version").Note(first.Span(), "the first is here")
		return
	}
	if !c.versionLeads && !c.previous().Broken() {
		c.errorf(misplacedStatement, s.Word().Span(), ".version must be the first statement of the module")
	}
	switch number := s.Argument(0); {
	case c.FromTheFuture:
		c.reportf(diag.Info, newerVersion, number.Span(), "PTX %s is newer than ptx-lsp knows (%s), so what it does not recognise here is not reported",
			number.Text(), isa.NewestVersion)
	case c.Platform.Version == 0:
		c.errorf(badHeader, number.Span(), "there is no PTX %s", number.Text())
	}
}

func (c *checker) targetDirective(s sem.Directive) {
	// A .version in the wrong place, or none, has its own error.
	if isFirst := s == c.Directive(".target"); (isFirst || !c.inBody) && c.versionLeads && !c.follows(".version", ".target") {
		c.errorf(misplacedStatement, s.Word().Span(), ".target must come right after .version")
	}
	textureMode := syntax.Node{}
	for word := range s.Arguments() {
		name := word.Text()
		if target, ok := isa.ParseTarget(name); ok {
			c.targetAgainstVersion(target, word)
			continue
		}
		option := isa.LookupDirective(name)
		switch {
		case option == nil || option.Places&isa.InTarget == 0:
			c.unknownTarget(word)
		case word == s.Argument(0) && s == c.Directive(".target"):
			c.errorf(badHeader, word.Span(), ".target must name an architecture, such as sm_80, before %s", name)
		case !c.require(option.Gate, word.Span(), name):
		case name == "map_f64_to_f32":
			if c.Platform.Target.Number() >= 13 {
				c.errorf(badHeader, word.Span(), "map_f64_to_f32 is only for targets before sm_13")
			}
		case name == "debug":
			if !c.Index.Directive(".section").Exists() {
				c.errorf(badHeader, word.Span(), "a debug module needs debug data, but this one has no .section")
			}
		case textureMode.Exists() && textureMode.Text() != name:
			c.errorf(badHeader, word.Span(), "%s contradicts %s", name, textureMode.Text())
		default:
			textureMode = word
		}
	}
}

func (c *checker) targetAgainstVersion(target isa.Target, word syntax.Node) {
	version, since := c.Platform.Version, target.Since()
	if version == 0 || target.ExistsIn(version) {
		return
	}
	r := c.errorf(badHeader, word.Span(), "%s needs PTX %s or later; this module is PTX %s", word.Text(), since, version)
	if number := c.writtenVersion(); number.Exists() {
		r.Note(number.Span(), "the version is set here").CertainFix(fmt.Sprintf("Raise .version to %s", since), diag.Replace(number.Span(), since.String()))
	}
}

func (c *checker) unknownTarget(word syntax.Node) {
	nearest := spell.Nearest(word.Text(), func(yield func(string) bool) {
		for _, option := range isa.Directives(isa.InTarget) {
			if !yield(option.Name) {
				return
			}
		}
		for target := range isa.Targets() {
			if !yield(target.String()) {
				return
			}
		}
	})
	c.errorf(badHeader, word.Span(), "unknown target %s", word.Text()).Suggest(word.Span(), nearest...)
}

func (c *checker) addressSizeDirective(s sem.Directive) {
	target := c.Index.Directive(".target")
	if first := c.Index.Directive(".address_size"); first != s.Node {
		c.errorf(misplacedStatement, s.Word().Span(), "a module has only one .address_size").Note(first.Span(), "the first is here")
	} else if target.Exists() && !c.follows(".target") && target.Span().Start < s.Span().Start {
		c.errorf(misplacedStatement, s.Word().Span(), ".address_size must come right after .target").Note(target.Span(), ".target is here").
			CertainFix("Move it after .target", diag.Replace(s.Span(), ""), diag.Insert(target.Span().End, diag.LineBreak(c.Index.File())+s.Text()))
	}
	if size, ok := c.constant(s.Argument(0)); ok && size.Int != 32 && size.Int != 64 {
		c.errorf(badHeader, s.Argument(0).Span(), "an address is 32 or 64 bits wide").Fix("Change to 64", diag.Replace(s.Argument(0).Span(), "64"))
	}
}
