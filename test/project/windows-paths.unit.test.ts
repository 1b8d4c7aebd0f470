import assert from 'node:assert/strict';
import { splitCommandLine, withLiteralBackslashes } from '../../src/base/shell-words';
import { compareTexts } from '../../src/compare/judge';
import { applyHunks } from '../../src/model/hunks';
import { runWith } from '../../src/model/run';
import { Folders } from '../../src/project/path-spellings';
import { Placeholders } from '../../src/project/placeholders';

const raw = String.raw;
const placeholders = new Placeholders({}, new Folders('printed').add('retake.work', raw`C:\My Temp\work`));

describe('a path of Windows', () => {
  const stored: [printed: string, stored: string][] = [
    [raw`C:\My Temp\work\a\b.txt`, '@/a/b.txt'],
    [raw`c:\My Temp\work\my notes\a.txt and \d+`, raw`@/my notes/a.txt and \d+`],
    [raw`C:\My Temp\work\a: no match for \d`, raw`@/a: no match for \d`],
    [raw`C:\My Temp\work\a C:\My Temp\work\b\ `, '@/a @/b/ '],
    [raw`C:/My Temp/work/a\new`, '@/a/new'],
    [raw`"C:\\My Temp\\work\\a\\b\nnext"`, raw`"@/a/b\nnext"`],
    [raw`"C:/My Temp/work/a\\b\n"`, raw`"@/a/b\n"`],
    [raw`"C:/My Temp/work\nnext"`, raw`"@\nnext"`],
    [raw`"cannot open \"C:/My Temp/work/a\""`, raw`"cannot open \"@/a\""`],
    ['file:///C:/My%20Temp/work/a', 'file://@/a'],
    ['?p=C%3A%5CMy%20Temp%5Cwork%5Ca%5Cb&q=%5C', '?p=${retake.work_encoded}%2Fa%2Fb&q=%5C'],
  ];
  for (const [printed, expected] of stored)
    it(`is stored as on Linux: ${printed}`, () =>
      assert.equal(placeholders.restore(printed), expected.replaceAll('@', '${retake.work}')));

  it('is given to a program in a form that JSON and URLs take', () =>
    assert.equal(
      placeholders.expand('"${retake.work}/a" file://${retake.work}/a'),
      '"C:/My Temp/work/a" file:///C:/My%20Temp/work/a',
    ));

  it('keeps its backslashes when it is typed', () =>
    assert.deepEqual(
      splitCommandLine(
        withLiteralBackslashes(raw`.\a.exe dir\ \\host\b "C:\c d" 'e\f' 'it'\''s' "\"g\"" "h\"`),
      ),
      [raw`.\a.exe`, 'dir\\', raw`\\host\b`, raw`C:\c d`, raw`e\f`, "it's", '"g"', 'h\\'],
    ));
});

describe('a bless on Windows', () => {
  const rules = { masks: [], instants: false, divergeOn: [], expect: {}, onWindows: true as const };
  const blessed = (before: string, after: string) =>
    applyHunks(
      'stdout',
      before,
      compareTexts([runWith({ stdout: before })], [runWith({ stdout: after })], rules),
    );

  it('keeps CRLF in a text that has it throughout', () =>
    assert.equal(blessed('a\r\nb\r\n', 'a\nc\n'), 'a\r\nc\r\n'));
  it('leaves the lines alone that differ only in their spelling', () =>
    assert.equal(blessed('${retake.root}\\a\r\nb\n', '${retake.root}/a\nc\n'), '${retake.root}\\a\r\nc\n'));
});
