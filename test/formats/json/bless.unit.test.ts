import assert from 'node:assert/strict';
import type { Rules } from '../../../src/compare/rules';
import { blessFixture } from '../../../src/engine/bless/edit';
import { actualOf, masking, rulesOf, type Run } from '../../compare/runs';
import { event, exit, fixtureText, stderr, stdin, stdout, type EventJson } from '../../support/fixtures';
import { parsed } from '../../support/parsed';

/** A bless turns `before` into exactly `after`, and a second one has nothing to do. */
function check(name: string, [before, after]: [string, string], run: Run, given?: Partial<Rules>): void {
  it(name, () => {
    const [actual, rules] = [actualOf(run), rulesOf(given)];
    assert.deepEqual(blessFixture(parsed(before), actual, rules), {
      kind: 'edited',
      source: parsed(after).source,
    });
    assert.deepEqual(blessFixture(parsed(after), actual, rules), { kind: 'unchanged' });
  });
}

/** Both sides of a text in which each edit is written «old→new». */
function edit(text: string): [string, string] {
  const EDIT = /«(.*?)→(.*?)»/gs;
  return [text.replace(EDIT, '$1'), text.replace(EDIT, '$2')];
}

const raw = String.raw;
const events = (list: string) => edit(`{"metadata": {"args": ["app"]}, "events": ${list}}`);
const lines = (list: string) => events(`[{"kind": "stdout", "data": {"lines": ${list}}}]`);
const usual = (before: EventJson[], after: EventJson[]): [string, string] => [
  fixtureText({ args: ['app'] }, ...before),
  fixtureText({ args: ['app'] }, ...after),
];
const outs = (...texts: string[]) => texts.map(stdout);
const bytes = (hex: string) => event('stdout', { base64: Buffer.from(hex, 'hex').toString('base64') });
const file = (...content: string[]) => event('file', { path: 'a', lines: content });

describe('bless', () => {
  describe('keeps the bytes of', () => {
    check(
      'comments, unknown keys, times and numbers',
      edit(raw`// top
        {"x": [1.0, 1E3, -0, 9007199254740993], "metadata": {"args": ["\u0061pp"], "duration": 1e400},
         "events": [{"data": {/* a */ "lines": ["«a→b»\n" /* b */], "y": null}, "time_ms": 2.50, "kind": "stdout"},],} `),
      { stdout: 'b\n' },
    );
    check('the escapes of equal lines', lines(raw`["\u003ca\/\u000A", "«b→c»\n"]`), { stdout: '<a/\nc\n' });
    check('equal lines in a string of several', lines(raw`["\u003c\\n\n«b→c»\n\u003e"]`), {
      stdout: '<\\n\nc\n>',
    });
    check(
      'a masked line under a changed one',
      lines(raw`["«a→b»\n", "took 12ms\n"]`),
      { stdout: 'b\ntook 7ms\n' },
      masking('\\d+ms'),
    );
    check(
      'a line that names the same instant',
      lines(raw`["«a→b»\n", "2026-01-01T00:00:00Z"]`),
      { stdout: 'b\n2026-01-01T01:00:00+01:00' },
      { instants: true },
    );
    const tabsAndCrlf = (text: string) => text.replaceAll('  ', '\t').replaceAll('\n', '\r\n');
    const [before, after] = usual([stdout('a\n'), exit({})], [stdout('a\nb\n'), stderr('c\n'), exit({})]);
    check('tabs and CRLF, and writes new lines alike', [tabsAndCrlf(before), tabsAndCrlf(after)], {
      stdout: 'a\nb\n',
      stderr: 'c\n',
    });
    check(
      'a minified file, and writes new lines alike',
      [JSON.stringify(JSON.parse(before)), JSON.stringify(JSON.parse(after))],
      { stdout: 'a\nb\n', stderr: 'c\n' },
    );
  });

  describe('in a list of lines', () => {
    const odd = '"\\/<é😀\u2028\t\x1b\0\x7f\r\n';
    check('escapes as JSON.stringify does', lines(`[«"a"→${JSON.stringify(odd)}»]`), { stdout: odd });
    check('keeps CRLF output', usual(outs('a\nb\n'), outs('a\r\nb\r\n')), { stdout: 'a\r\nb\r\n' });
    check('drops a final newline', lines(raw`["x«\n→»"]`), { stdout: 'x' });
    check('adds at the start and the end', lines(raw`[«→"0\n", »"a\n"«→, "b\n"»]`), { stdout: '0\na\nb\n' });
    check('removes the first and the last', lines(raw`[«"a\n", →»"b\n"«, "c\n"→»]`), { stdout: 'b\n' });
    check('removes the last from its own line', usual(outs('a\nb\nc\n'), outs('a\n')), { stdout: 'a\n' });
    check('keeps a trailing comma when adding', lines('[\n  "a\\n",«→\n  "b\\n",»\n]'), { stdout: 'a\nb\n' });
    check('keeps a trailing comma when removing', lines('[\n  "a\\n",«\n  "b\\n",→»\n]'), { stdout: 'a\n' });
    check('leaves a comment beside its line', lines('[\n  "a\\n"«→,» // why«→\n  "b\\n"»\n]'), {
      stdout: 'a\nb\n',
    });
    check('keeps the comment of a removed line', lines('[\n  "a\\n"«,→»\n  «"b\\n" →»// why\n]'), {
      stdout: 'a\n',
    });
  });

  describe('across events', () => {
    const same = (name: string, before: string[], after: string[]) =>
      check(name, usual(outs(...before), outs(...after)), { stdout: after.join('') });
    same('a replaced line stays in its event', ['a\nb\n', 'c\nd\n'], ['a\nB\n', 'C\nd\n']);
    same('a new line joins the event before it', ['a\n', 'b\n'], ['a\nnew\n', 'b\n']);
    same('a new first line joins the event after it', ['a\n', 'b\n'], ['new\na\n', 'b\n']);
    same('a new line does not displace a replaced one', ['one 1\n', 'two 2\n'], ['one 3\nnew\n', 'two 4\n']);
    same(
      'a changed prompt keeps the end of its line apart',
      ['Sure? ', 'done\n'],
      ['Really sure? ', 'done\n'],
    );
    same('a changed end keeps the prompt apart', ['Sure? ', 'done\n'], ['Sure? ', 'all done\n']);
    same('both parts of a line change', ['Add milk? ', 'Added it\n'], ['Add eggs? ', 'Saved it\n']);
    same('the unchanged end of a word stays in its event', ['Loading..', '.done\n'], ['Loading:', 'done\n']);
    same('no character is split', ['a😀', '😀b\n'], ['a😁\u{1fa00}', 'b\n']);
    same('the middle of three parts changes', ['a ', 'b', ' c\n'], ['a ', 'x y', ' c\n']);
    check(
      'events keep their order around input',
      usual(
        [stdout('a? '), stdin('y\n'), stderr('e\n'), stdout('b\n')],
        [stdout('c? '), stdin('y\n'), stderr('f\n'), stdout('b\n')],
      ),
      { stdout: 'c? b\n', stderr: 'f\n' },
    );
  });

  describe('an emptied event', () => {
    check('goes from the middle', usual(outs('a\n', 'b\n', 'c\n'), outs('a\n', 'c\n')), { stdout: 'a\nc\n' });
    check('goes from the end', usual([stdout('a\n'), stderr('b\n')], outs('a\n')), { stdout: 'a\n' });
    check('goes while the last event changes', usual([stderr('a\n'), stdout('b\n')], outs('c\n')), {
      stdout: 'c\n',
    });
    check('leaves an empty list', events('[«{"kind": "stdout", "data": {"lines": ["a"]}}→»]'), {});
    check(
      'leaves its comments',
      events('[\n  «{"kind": "stdout", // why \n  "data": {"lines": ["a"]}}→// why »\n]'),
      {},
    );
    check('is not one that was recorded empty', usual(outs('', 'a\n'), outs('', 'b\n')), { stdout: 'b\n' });
  });

  describe('a new stream', () => {
    const end = event('exit', {}, 9);
    const added = (kind: string, text: string) => event(kind, { lines: [text] }, 9);
    check(
      'comes before the exit, at its time',
      usual([stdout('a'), end], [stdout('a'), added('stderr', 'b'), end]),
      { stdout: 'a', stderr: 'b' },
    );
    check('comes with another', usual([end], [added('stdout', 'a'), added('stderr', 'b'), end]), {
      stdout: 'a',
      stderr: 'b',
    });
    check('comes last, after an event that changes', usual(outs('a'), [stdout('c'), stderr('b')]), {
      stdout: 'c',
      stderr: 'b',
    });
    check('takes the place of an emptied one', usual(outs('a'), [stderr('a')]), { stderr: 'a' });
    check('fills an empty event of its kind', usual([stdout(''), end], [stdout('a'), end]), { stdout: 'a' });
    const first = '[{"time_ms": 0, "kind": "stdout", "data": {"lines": ["a"]}}]';
    check('fills an empty list', events(`«[]→${first}»`), { stdout: 'a' });
    check("replaces Go's null", events(`«null→${first}»`), { stdout: 'a' });
    check('starts the list', edit(`{"metadata": {"args": ["app"]}«→, "events": ${first}»}`), { stdout: 'a' });
  });

  describe('bytes that are not UTF-8', () => {
    check('are stored without loss', usual([bytes('ff00')], [bytes('fe00')]), { stdout: '\udcfe\0' });
    check('turn only their own event to base64', usual(outs('a\n', 'b\n'), [stdout('a\n'), bytes('ff0a')]), {
      stdout: 'a\n\udcff\n',
    });
    check('give way to lines', usual([bytes('ff')], outs('a\n')), { stdout: 'a\n' });
    const euro = [bytes('e282'), bytes('ac0a')];
    check(
      'stay where an equal character spans events',
      usual([...euro, stdout('a\n')], [...euro, stdout('b\n')]),
      { stdout: '€\nb\n' },
    );
    check('are joined where its line changes', usual(euro, outs('€!\n')), { stdout: '€!\n' });
  });

  describe('an output file', () => {
    check('changes by the line', usual([file('a\n', 'b\n')], [file('a\n', 'c\n')]), {
      files: { a: 'a\nc\n' },
    });
    check('is filled', usual([file()], [file('a\n')]), { files: { a: 'a\n' } });
    check(
      'keeps its event when emptied',
      events('[{"kind": "file", "data": {"path": "a", "lines": [«"a"→»]}}]'),
      { files: { a: '' } },
    );
  });

  describe('run_error', () => {
    const failing = (inMetadata: string | undefined, inExit: string | undefined, printed: string) =>
      fixtureText({ args: ['app'], run_error: inMetadata }, stderr(printed), exit({ run_error: inExit }));
    const run = { stderr: '[app] "b"\n', code: 1 };
    check(
      'changes in both copies, following stderr',
      [failing('a', 'a', '[app] a\n'), failing('"b"', '"b"', run.stderr)],
      run,
    );
    check(
      'gets no copy in the exit',
      [failing('a', undefined, '[app] a\n'), failing('"b"', undefined, run.stderr)],
      run,
    );
    check(
      'gets no copy in the metadata',
      [failing(undefined, 'a', '[app] a\n'), failing(undefined, '"b"', run.stderr)],
      run,
    );
    check('is what a harness reports', [failing('a', 'a', 'x'), failing('b\nc', 'b\nc', 'x')], {
      harness: true,
      stderr: 'x',
      runError: 'b\nc',
    });
  });

  describe('at scale', () => {
    const numbers = Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`);
    const reversed = numbers.toReversed().join('');
    check('takes in 100,000 lines in reverse', usual(outs(numbers.join('')), outs(reversed)), {
      stdout: reversed,
    });
    const dots = new Array<string>(5000).fill('. ');
    check(
      'changes both ends of a line in 5,000 events',
      usual(outs('a ', ...dots, 'b\n'), outs('c ', ...dots, 'd\n')),
      {
        stdout: `c ${dots.join('')}d\n`,
      },
    );
  });

  it('refuses a run that diverged', () => {
    const fixture = parsed(fixtureText({ args: ['app'] }, stderr('usage: app\n'), exit({ code: 1 })));
    const actual = actualOf({ stderr: 'Traceback (most recent call last):\n', code: 1 });
    assert.deepEqual(blessFixture(fixture, actual, rulesOf()), {
      kind: 'refused',
      reason: 'the run diverged: now prints a Python traceback',
    });
  });
});
