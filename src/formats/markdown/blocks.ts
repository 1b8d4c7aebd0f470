import type MarkdownIt from 'markdown-it';
import { splitLines, withoutNewline } from '../../base/lines';
import type { Source } from '../../base/source';
import { linesOf, type SourceLine } from '../transcript/syntax';

/** A fenced block whose commands are run. */
export interface Block {
  /** What stands before each of its lines, such as the indent of a list item. */
  margin: string;
  /** Its opening backticks or tildes. */
  fence: string;
  lines: BlockLine[];
  /** The index of the first line of the file that follows it. */
  end: number;
}

export interface BlockLine extends SourceLine {
  /** The end of `text` that is the block's. */
  content: string;
}

const OPENING = /(?:```|~~~)[ \t]*(?:console|trycmd)/;

let parser: MarkdownIt | undefined;

/** With the lines at which other blocks open that may be meant to run. */
export interface Blocks {
  blocks: Block[];
  /** They are inside HTML, where Markdown sees none. */
  hidden: SourceLine[];
  /** They start with a command, and name no language. */
  unmarked: SourceLine[];
}

export function blocksOf(source: Source): Blocks {
  const { blocks, hidden, unmarked }: Blocks = { blocks: [], hidden: [], unmarked: [] };
  if (!OPENING.test(source.text)) return { blocks, hidden, unmarked };
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Reading is synchronous, and most runs read no Markdown.
  parser ??= new (require('markdown-it') as typeof MarkdownIt)('commonmark').disable('inline');
  const lines = linesOf(source, true);
  // To the parser a lone carriage return would end a line.
  for (const { type, map, info, markup, content } of parser.parse(
    source.text.replace(/\r(?!\n)|\0/g, '\ufffd'),
    {},
  )) {
    const [start = 0, end = 0] = map ?? [];
    if (type === 'html_block')
      hidden.push(
        ...lines.slice(start, end).filter(({ text }) => OPENING.test(text) && !text.includes('ignore')),
      );
    const [language, ...attributes] = info.trim().split(/[\s,]+/);
    if (type === 'fence' && language === '' && content.startsWith('$ '))
      unmarked.push(...lines.slice(start, start + 1));
    if (
      type !== 'fence' ||
      (language !== 'console' && language !== 'trycmd') ||
      attributes.includes('ignore')
    )
      continue;
    const opening = lines[start]?.text ?? '';
    const own = splitLines(content).flatMap((text, index) => {
      const line = lines[start + 1 + index];
      return line
        ? { ...line, content: line.text.slice(Math.max(0, line.text.length - withoutNewline(text).length)) }
        : [];
    });
    blocks.push({
      margin: opening.slice(0, opening.indexOf(markup)).replace(/[^>\t]/g, ' '),
      fence: markup,
      lines: own,
      end,
    });
  }
  return { blocks, hidden, unmarked };
}
