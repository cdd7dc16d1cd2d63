package inline

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A change is a new text in terms of the sections of an old one.
type change struct {
	text               *syntax.File
	head, edited, tail []*section
	rest               syntax.Span // from the end of head to that of tail
	wasHidden          bool        // the tail
}

// pending is what [Document.Update] has left for later.
type pending struct {
	base *Document // the last version that was finished
	change

	finishing sync.Mutex
	finished  atomic.Pointer[Document]
}

// Update checks another version of d's text. It scans only the sections that differ, and checks
// only the sites that those did not have. If the edit bears on much more, as an #if or a comment
// that is still open does, then the far findings stay as they were, and all else needs [Document.Finish].
func (d *Document) Update(text *syntax.File) *Document {
	if d.pending != nil {
		d = cmp.Or(d.pending.finished.Load(), d.pending.base)
	}
	whole := d.changeTo(text)
	if len(whole.tail) < 2 {
		return d.apply(context.Background(), whole)
	}
	// If the next section is kept, then so are all.
	near, far := whole, whole.tail[1:]
	near.rest.End, near.tail = text.Len()-sizeOf(far), whole.tail[:1]
	next := d.apply(context.Background(), near)
	if next.sections[len(next.sections)-1] != near.tail[0] {
		next.pending = &pending{base: d, change: whole}
		if whole.wasHidden {
			return next // What is far may still lie in a comment.
		}
	}
	next.sections = append(next.sections, far...)
	return next
}

// IsFinished reports whether nothing is left for [Document.Finish].
func (d *Document) IsFinished() bool { return d.pending == nil }

// Finish returns what [Check] gives for d's text, or nil if ctx ends first.
func (d *Document) Finish(ctx context.Context) *Document {
	p := d.pending
	if p == nil {
		return d
	}
	p.finishing.Lock()
	defer p.finishing.Unlock()
	if p.finished.Load() == nil {
		p.finished.Store(p.base.apply(ctx, p.change))
	}
	return p.finished.Load()
}

func (d *Document) changeTo(text *syntax.File) change {
	c := change{text: text, head: unchangedHead(d.sections, text)}
	c.rest = syntax.Span{Start: sizeOf(c.head), End: text.Len()}
	c.tail = unchangedTail(d.sections[len(c.head):], text, c.rest)
	if hidden := unchangedTail(d.hidden, text, c.rest); sizeOf(hidden) > sizeOf(c.tail) {
		c.tail, c.wasHidden = hidden, true
	}
	c.edited = without(d.sections[len(c.head):], c.tail)
	return c
}

// apply scans until the state is that of an old section again. It returns nil if ctx ends first.
func (d *Document) apply(ctx context.Context, c change) *Document {
	next := &Document{scan: d.scan, options: d.options, sectionSize: d.sectionSize}
	if !c.wasHidden {
		next.hidden = d.hidden
	}
	rest, tail, tailSize := c.text.Slice(c.rest), c.tail, sizeOf(c.tail)
	var state host.State
	if len(c.head) > 0 {
		state = c.head[len(c.head)-1].Next
	}
	var fresh []*section
	for rest != "" && (tailSize != len(rest) || !host.SameState(state, tail[0].before)) && ctx.Err() == nil {
		size := len(rest) - tailSize // It ends where an old section starts, if it still can.
		if size == 0 {
			size = len(tail[0].Text)
		}
		if size > 2*d.sectionSize {
			size = d.sectionSize
		}
		s := &section{Section: d.scan(rest, state, size), before: state}
		fresh, state, rest = append(fresh, s), s.Next, rest[len(s.Text):]
		for tailSize > len(rest) {
			tailSize, tail = tailSize-len(tail[0].Text), tail[1:]
		}
		if len(s.Text) > 4*d.sectionSize && len(c.tail) > 1 {
			next.hidden = c.tail
		}
	}
	replaced := slices.Concat(c.edited, c.tail[:len(c.tail)-len(tail)])
	if checkSections(ctx, fresh, replaced, d.options); ctx.Err() != nil {
		return nil
	}
	next.sections = slices.Concat(c.head, fresh, tail)
	return next
}

// unchangedHead returns the sections that start text. Where a section ends depends on the character after it.
func unchangedHead(sections []*section, text *syntax.File) []*section {
	count := 0
	for at := 0; count+1 < len(sections) && hasAt(text, at, sections[count].Text); count++ {
		if at += len(sections[count].Text); !hasAt(text, at, sections[count+1].Text[:1]) {
			break
		}
	}
	return sections[:count]
}

// unchangedTail returns the sections that end a span of text.
func unchangedTail(sections []*section, text *syntax.File, span syntax.Span) []*section {
	first := len(sections)
	for ; first > 0; first-- {
		if span.End -= len(sections[first-1].Text); span.End < span.Start || !hasAt(text, span.End, sections[first-1].Text) {
			break
		}
	}
	return sections[first:]
}

// hasAt compares a chunk at a time. A copy of a large text for each key would keep the collector busy.
func hasAt(text *syntax.File, offset int, part string) bool {
	for part != "" && offset < text.Len() {
		end := min(offset+len(part), text.Chunk(text.ChunkAt(offset)).Span().End)
		if text.Slice(syntax.Span{Start: offset, End: end}) != part[:end-offset] {
			return false
		}
		offset, part = end, part[end-offset:]
	}
	return part == ""
}

func sizeOf(sections []*section) (size int) {
	for _, s := range sections {
		size += len(s.Text)
	}
	return size
}

func without(all, some []*section) []*section {
	unwanted := make(map[*section]bool, len(some))
	for _, s := range some {
		unwanted[s] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *section) bool { return unwanted[s] })
}
