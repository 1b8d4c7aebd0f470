import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { decodeBytes } from '../../src/base/bytes';
import { startOf } from '../../src/base/source';
import { writeJunit } from '../../src/cli/junit';
import type { Result, Verdict } from '../../src/compare/result';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

interface Element {
  tag: string;
  attributes: Record<string, string>;
  text: string | null;
}

const PARSE = `
import json, sys, xml.etree.ElementTree as xml
elements = xml.parse(sys.argv[1]).iter()
print(json.dumps([{"tag": e.tag, "attributes": e.attrib, "text": e.text} for e in elements]))`;

function parsedReport(results: Result[]): Element[] {
  const file = TestProject.create().path('new/folder/report.xml');
  writeJunit(file, results);
  const json = execFileSync('python3', ['-c', PARSE, file], { encoding: 'utf8', maxBuffer: Infinity });
  return JSON.parse(json) as Element[];
}

function result(path: string, verdict: Verdict, reason = ''): Result {
  return { path, verdict, reason, hunks: [], durationMs: 250 };
}

function changed(path: string, added: string[]): Result {
  const { range } = startOf(path);
  return {
    ...result(path, 'changed', 'stdout changed'),
    place: { path, range },
    hunks: [
      { channel: 'stdout', line: 0, removed: ['old\n'], added, before: [], after: [], range, lineRanges: [] },
    ],
  };
}

describe('the JUnit report', () => {
  before(function () {
    needsProgram(this, 'python3', '--version');
  });

  it('counts every verdict, and holds the diff', () => {
    const [, suite, ...elements] = parsedReport([
      result('a/ok.json', 'passed'),
      changed('a/new.json', ['new\n']),
      ...(['unstable', 'diverged', 'errored', 'skipped'] as const).map((each) => result(each, each, 'why')),
    ]);
    assert.deepEqual(suite?.attributes, {
      name: 'retake',
      tests: '6',
      failures: '3',
      errors: '1',
      skipped: '1',
      time: '1.500',
    });
    assert.equal(
      elements.map(({ tag, attributes }) => attributes.name ?? `<${tag}>`).join(' '),
      'a/ok.json a/new.json <failure> unstable <failure> diverged <failure> errored <error> skipped <skipped>',
    );
    assert.equal(
      elements[2]?.text,
      'a/new.json:1: stdout changed\n@@ stdout, line 1 of the fixture @@\n-old\n+new\n',
    );
  });

  it('stays valid whatever a file is called and a program prints', () => {
    const odd = `\x1b[31m]]>\0<&"\ufffe\uffff\r${decodeBytes(Buffer.from([0xff]))}\t😀`;
    const shown = '␛[31m]]>␀<&"‹U+FFFE›‹U+FFFF›␍‹FF›\t😀';
    const [, , testCase, failure] = parsedReport([{ ...changed(odd, [`${odd}\n`]), reason: `${odd}\nnext` }]);
    assert.equal(testCase?.attributes.name, shown);
    assert.equal(failure?.attributes.message, `${shown}\nnext`);
    assert.equal(failure.text?.split('\n').at(-2), `+${shown}`);
  });

  it('stays valid with every UTF-16 code unit', () => {
    const line = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).join(' ');
    assert.match(parsedReport([changed('all', [`${line} end\n`])])[3]?.text ?? '', / end\n$/);
  });

  it('cuts a huge diff, and says so', () => {
    const text = parsedReport([changed('huge', [`${'😀'.repeat(1_000_000)}\n`])])[3]?.text ?? '';
    assert.ok(text.length < 1_001_000);
    assert.match(text.slice(-100), /and more, which "retake run --verbose" shows/);
  });

  it('is a valid report for an empty shard', () => {
    assert.equal(parsedReport([])[1]?.attributes.tests, '0');
  });

  it('says why it cannot be written', () => {
    const project = TestProject.create({ file: '' });
    assert.throws(() => writeJunit(project.root, []), /cannot write the JUnit report .*: it is a folder\./);
    assert.throws(() => writeJunit(project.path('file/report.xml'), []), /: a file is in the way\./);
  });
});
