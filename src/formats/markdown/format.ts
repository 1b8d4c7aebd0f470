import path from 'node:path';
import type { Source } from '../../base/source';
import { transcriptFormat } from '../transcript/format';
import { endOf, lineEndOf, linesOf } from '../transcript/syntax';
import { blocksOf } from './blocks';
import { folderBeside, parseMarkdown } from './parse';
import { paragraphsOf } from './steps';

/** The `console` blocks of a Markdown file, with trycmd's conventions. */
export const markdown = transcriptFormat({
  name: 'Markdown',
  claims: (file) => /\.(?:md|trycmd)$/i.test(file),
  findNoFixture: (source) =>
    blocksOf(source).blocks.some((block) => paragraphsOf(block).length > 0)
      ? undefined
      : 'it has no fenced "console" block with a line that starts with "$ ".',
  gather(file, disk) {
    const [inputs, outputs] = [folderBeside(file, 'in'), folderBeside(file, 'out')];
    const folders = [inputs, outputs].filter((folder) => disk.isFolder(folder));
    const files = folders.includes(outputs) ? disk.filesBelow(outputs) : [];
    return { files: files.filter((each) => path.basename(each.path) !== '.keep'), folders, variables: {} };
  },
  isCompanion: (file) => /\.out(?:[\\/]|$)|\.in$/.test(file),
  hasAnyLines: true,
  parse: parseMarkdown,
  append,
  rootIn: () => '$RETAKE_ROOT',
});

/** Into the last block if the file ends with that, and otherwise into a new one. */
function append(source: Source, scripts: readonly string[]): Source {
  const [lineEnd, lines] = [lineEndOf(source), linesOf(source, true)];
  const commands = scripts.flatMap((script) =>
    script.split('\n').map((line, index) => `${index === 0 ? '$' : '>'} ${line}`),
  );
  const block = blocksOf(source).blocks.at(-1);
  const last = block?.lines.at(-1);
  if (block && last && lines.slice(block.end).every(({ text }) => text.trim() === '')) {
    const added = commands.map((line) => lineEnd + block.margin + line).join('');
    return { ...source, text: source.text.slice(0, endOf(last)) + added + source.text.slice(endOf(last)) };
  }
  const lead =
    source.text === ''
      ? ''
      : lineEnd.repeat(source.text.endsWith('\n') ? Number(lines.at(-1)?.text !== '') : 2);
  return { ...source, text: source.text + lead + ['```console', ...commands, '```', ''].join(lineEnd) };
}
