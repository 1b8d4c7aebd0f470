import path from 'node:path';
import { counted } from '../../base/display';
import type { Source } from '../../base/source';
import { transcriptFormat } from '../transcript/format';
import { lineEndOf } from '../transcript/syntax';
import { gatherOptions, isOptionsFile, optionsOf } from './options';
import { parseCram } from './parse';

/** Perl's tests end in .t too, and their documentation may hold an indented "$". */
const PERL = /^#!.*\b(?:perl|raku)|^use +(?:v?[56][\d._]*|strict|warnings|lib\b.*|Test[\w:]*\b.*) *;/m;

/** The tests of cram and prysk. */
export const cram = transcriptFormat({
  name: 'cram',
  claims: (file) => /\.t$/i.test(file),
  findNoFixture(source) {
    if (PERL.test(source.text)) return 'it is a Perl test, not a cram file.';
    const margin = marginOf(source);
    // With another indent it is a cram file all the same, whose fault reading reports.
    if (margin === undefined || new RegExp(String.raw`(?:^|\n)(?:${margin}|[ \t]+)\$ `).test(source.text))
      return undefined;
    return `it is no cram file: no line starts with ${counted(margin.length, 'space')} and "$ ".`;
  },
  gather: gatherOptions,
  isCompanion: isOptionsFile,
  hasAnyLines: false,
  parse: parseCram,
  append(source, scripts) {
    if (PERL.test(source.text)) return 'is a Perl test, not a cram file';
    const [margin, lineEnd] = [marginOf(source) ?? '', lineEndOf(source)];
    const lines = scripts.flatMap((script) =>
      script.split('\n').map((line, index) => `${margin}${index === 0 ? '$' : '>'} ${line}${lineEnd}`),
    );
    const ended = source.text === '' || source.text.endsWith('\n') ? source.text : source.text + lineEnd;
    return { ...source, text: ended + lines.join('') };
  },
  rootIn(file, root) {
    const up = path.relative(path.dirname(file), root).replaceAll(path.sep, '/');
    return up === '' ? '$TESTDIR' : `$TESTDIR/${up.replace(/["$\\`]/g, '\\$&')}`;
  },
});

/** Undefined if the options are faulty, which reading the file reports. */
function marginOf(source: Source): string | undefined {
  const options = optionsOf(source);
  return options.ok ? ' '.repeat(options.value.indent) : undefined;
}
