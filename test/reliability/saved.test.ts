import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resultFor, retakeJson, type JsonReport } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

type Saving = (text: string) => string | Buffer;

/* Only with its config read does the program print "new". */
const CONFIG = `${JSON.stringify({ env: { WORD: 'new' }, passEnv: ['é'] }, undefined, 2)}\n`;
const fixture = (word: string) => shell('echo é $WORD', stdout(`é ${word}\n`));

const READ: Record<string, Saving> = {
  'a BOM': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'CR alone': (text) => text.replaceAll('\n', '\r'),
  tabs: (text) => text.replaceAll('  ', '\t'),
  'no white space': (text) => JSON.stringify(JSON.parse(text)),
  'trailing commas': (text) => text.replace(/(?<=[^[{,])\n(?= *[\]}])/g, ',\n'),
  comments: (text) => `/* a */${text.replaceAll('\n', ' // b\n')}`,
  'spaces at line ends': (text) => text.replaceAll('\n', ' \n'),
};

const REFUSED: Record<string, [Saving, says: RegExp]> = {
  'UTF-16': [(text) => Buffer.from(`\ufeff${text}`, 'utf16le'), /:1: .*UTF-16/],
  'big-endian UTF-16 and no BOM': [(text) => Buffer.from(text, 'utf16le').swap16(), /:1: .*UTF-16/],
  'Latin-1': [(text) => Buffer.from(text, 'latin1'), /not valid UTF-8/],
  'a merge conflict and CRLF': [
    (text) => text.replace('\n', '\n<<<<<<< HEAD\n=======\n>>>>>>> other\n').replaceAll('\n', '\r\n'),
    /:2: .*merge conflict/,
  ],
  'a merge conflict half resolved': [
    (text) => text.replace('\n', '\n>>>>>>> other\n'),
    /:2: .*merge conflict/,
  ],
  'curly quotes': [(text) => text.replace(/"(\w+)"/, '“$1”'), /:2: .*curly quote/],
  'no-break spaces': [(text) => text.replace('  ', '\u00a0\u00a0'), /:2: .*U\+00A0/],
  'two BOMs': [(text) => `\ufeff\ufeff${text}`, /:1: .*U\+FEFF/],
  'Git LFS, and never fetched': [
    () => `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 1\n`,
    /:1: .*git lfs pull/,
  ],
};

describe('a fixture and a config that are saved with', () => {
  const project = TestProject.create();
  const bytesOf = (name: string) => readFileSync(project.path(name));
  let report: JsonReport;
  before(async () => {
    for (const [title, save] of Object.entries(READ))
      project.write({
        [`${title}/retake.jsonc`]: save(CONFIG),
        [`${title}/a.session.json`]: save(fixture('old')),
      });
    for (const [title, [save]] of Object.entries(REFUSED)) {
      project.write({
        [`${title}.session.json`]: save(fixture('old')),
        [`${title}/retake.jsonc`]: save(CONFIG),
        [`${title}/a.session.json`]: fixture('old'),
      });
    }
    report = await retakeJson(project, ['bless']);
  });

  for (const [title, save] of Object.entries(READ)) {
    it(`${title} are read, and a bless keeps that form`, () => {
      assert.notEqual(save(CONFIG), CONFIG);
      assert.equal(project.read(`${title}/a.session.json`), save(fixture('new')));
    });
  }

  for (const [title, [save, says]] of Object.entries(REFUSED)) {
    it(`${title} are errored with the cause, and not written`, () => {
      for (const name of [`${title}.session.json`, `${title}/a.session.json`]) {
        assert.match(resultFor(report, name).reason, says);
        assert.equal(resultFor(report, name).verdict, 'errored');
      }
      assert.deepEqual(bytesOf(`${title}.session.json`), Buffer.from(save(fixture('old'))));
      assert.equal(project.read(`${title}/a.session.json`), fixture('old'));
    });
  }
});
