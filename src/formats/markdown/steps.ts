import { splitCommandLine } from '../../base/shell-words';
import type { Status } from '../transcript/syntax';
import type { Block, BlockLine } from './blocks';

/** A command, and the lines up to the next. */
export interface Paragraph {
  block: Block;
  command: [BlockLine, ...BlockLine[]];
  status?: BlockLine;
  output: BlockLine[];
}

const STATUSES: Record<string, Status> = {
  success: {},
  failed: { anyFailure: 'status' },
  interrupted: { anyFailure: 'signal' },
  skipped: { skipped: true },
};

/** With these the shell goes on to the next line by itself. */
const KEYWORD = /^(?:if|for|while|until|case|function|[{(!])(?:\s|$)|^\(|^\w+ *\(\)/;

/** Lines before a block's first command are in none. */
export function paragraphsOf(block: Block): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  for (const line of block.lines) {
    const [current, { content }] = [paragraphs.at(-1), line];
    const isAtCommand = current !== undefined && !current.status && current.output.length === 0;
    if (isAtCommand && endsInBackslash(current.command.at(-1)?.content ?? '')) current.command.push(line);
    else if (content.startsWith('$ ')) paragraphs.push({ block, command: [line], output: [] });
    else if (isAtCommand && /^>(?: |$)/.test(content)) current.command.push(line);
    else if (isAtCommand && content.startsWith('? ')) current.status = line;
    else current?.output.push(line);
  }
  return paragraphs;
}

function endsInBackslash(line: string): boolean {
  return /(?<!\\)(?:\\\\)*\\$/.test(line);
}

/** To trycmd, a line that continues a command has more arguments. Where the lines are a shell's, they stay lines. */
export function scriptOf({ command }: Paragraph): string {
  const lines = command.map(({ content }, index) =>
    index === 0 ? content.slice(2) : content.replace(/^>(?: |$)/, ''),
  );
  const arePlainWords = lines.every(
    (line) => !KEYWORD.test(line) && typeof splitCommandLine(line) !== 'string',
  );
  return lines.join(arePlainWords ? ' ' : '\n');
}

/** Undefined if it names none. */
export function statusOf(line: BlockLine | undefined): Status | undefined {
  if (!line) return {};
  const word = line.content.slice(2).trim();
  const status = /^\d{1,3}$/.test(word)
    ? { code: Number(word) }
    : Object.hasOwn(STATUSES, word)
      ? STATUSES[word]
      : undefined;
  return status && { ...status, written: line.text };
}
