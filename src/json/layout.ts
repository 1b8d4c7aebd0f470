import { isDeepStrictEqual } from 'node:util';
import { createScanner, type Node } from 'jsonc-parser';
import type { Span } from '../base/source';
import { printValue } from '../base/values';
import { rawText } from './document';

/** How a file is written, so that what is added to it looks the same. */
export interface Layout {
  text: string;
  eol: string;
  /** One level of indentation. */
  step: string;
  /** What follows a colon, or a comma within a line. */
  space: string;
}

export function layoutOf(text: string, tree: Node): Layout {
  const first = tree.children?.[0];
  const value = first?.children?.[1];
  return {
    text,
    eol: /\r\n?|\n/.exec(text)?.[0] ?? '\n',
    step: (first && indentBefore(text, first.offset)) ?? '  ',
    space: value && text[value.offset - 1] === ':' ? '' : ' ',
  };
}

/** The indentation before `offset`, if nothing else stands before it on its line. */
export function indentBefore(text: string, offset: number): string | undefined {
  const start = skipBlanks(text, offset, -1);
  return start === 0 || isLineBreak(text[start - 1]) ? text.slice(start, offset) : undefined;
}

/** The indentation for a sibling of `node`. None if `node` is on one line, as the sibling then is. */
export function indentLike(text: string, node: Node): string | undefined {
  return /[\r\n]/.test(rawText(text, node)) ? indentBefore(text, node.offset) : undefined;
}

/** The offset reached from `offset` by passing spaces and tabs, forwards or backwards. */
export function skipBlanks(text: string, offset: number, direction: 1 | -1): number {
  let at = offset;
  while (/[ \t]/.test(text[direction === 1 ? at : at - 1] ?? '')) at += direction;
  return at;
}

export function isLineBreak(character: string | undefined): boolean {
  return character === '\n' || character === '\r';
}

/** Over several lines if there is an `indent` to continue from, and otherwise on one. */
export function print({ step, eol, space }: Layout, value: unknown, indent: string | undefined): string {
  return printValue(
    value,
    { spaced: space !== '', ...(indent !== undefined && { indent: step, eol }) },
    indent,
  );
}

export function printProperty(
  layout: Layout,
  key: string,
  value: unknown,
  indent: string | undefined,
): string {
  return `${JSON.stringify(key)}:${layout.space}${print(layout, value, indent)}`;
}

/** The tokens in a part of the text, blanks and comments included. */
export function* tokensIn(text: string, span: Span): Generator<{ offset: number; token: string }> {
  const part = rawText(text, span);
  const scanner = createScanner(part, false);
  while (scanner.getPosition() < part.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    yield { offset: span.offset + offset, token: part.slice(offset, scanner.getPosition()) };
  }
}

export function commentsIn(text: string, span: Span = { offset: 0, length: text.length }): string[] {
  if (!/\/[/*]/.test(rawText(text, span))) return [];
  const comments: string[] = [];
  for (const { token } of tokensIn(text, span)) if (token.startsWith('/')) comments.push(token);
  return comments;
}

/** In any order. */
export function haveSameComments(before: string, after: string): boolean {
  return isDeepStrictEqual(commentsIn(before).sort(), commentsIn(after).sort());
}

/** The comments of a part that is about to go, each on a line of its own, to stand where it stood. */
export function rescueComments(layout: Layout, span: Span): string {
  const indent = indentBefore(layout.text, span.offset) ?? '';
  return commentsIn(layout.text, span)
    .map((comment) => comment + layout.eol + indent)
    .join('');
}
