/** Offsets in a document. */
export interface Span {
  start: number;
  end: number;
}

export interface Change {
  rangeOffset: number;
  rangeLength: number;
  text: string;
}

/** Where a span lies after a change. Text that is typed at either end stays outside. */
export function moved({ start, end }: Span, { rangeOffset, rangeLength, text }: Change): Span {
  const past = rangeOffset + rangeLength;
  const growth = text.length - rangeLength;
  const newStart = start >= past ? start + growth : Math.min(start, rangeOffset);
  const newEnd = end <= rangeOffset ? end : Math.max(end, past) + growth;
  return { start: newStart, end: Math.max(newStart, newEnd) };
}
