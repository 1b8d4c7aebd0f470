import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { resultFor, retakeJson, type JsonReport } from '../support/cli';
import { shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

type Case = [files: object, script: string, printed: string | RegExp, format?: number];

describe('input files', () => {
  const outside = TestProject.create({ kept: 'kept' });
  const out = { link: outside.root };
  const from = (name: string) => ({ d: { from: name } });
  const cases: Record<string, Case> = {
    'may be links, folders and text': [
      { l: { link: 'e' }, e: { folder: true, mode: '555' }, 'e/t': { text: 'hi\n' } },
      'readlink l; cat l/t; ls -ld e | cut -c1-10',
      'e\nhi\ndr-xr-xr-x\n',
    ],
    'are the tree as it is under "from"': [
      from('tree'),
      'cd d; readlink near dangling loop; ls -ld empty private | cut -c1-10',
      'private\nnowhere\nloop\ndrwx------\n-rw-------\n',
    ],
    'follow links in format 1': [from('beside'), 'test ! -L d/up && cat d/up', 'kept', 1],
    'bring what a link leads to beside the folder': [
      from('beside'),
      'readlink d/up; cat d/up; echo >d/up',
      '../own\nkept',
    ],
    'lead an absolute link to a copy': [
      from('absolute'),
      'test -L d/own && cat d/own; echo >d/own; echo new >d/inner; cat d/f; echo >d/future',
      'keptnew\n',
    ],
    'copy what a relative link finds outside the project': [
      from('leaving'),
      'cat d/far; echo >d/far',
      'kept',
    ],
    'lead a written link to a copy': [{ l: { link: '${retake.root}/own' } }, 'cat l; echo >l', 'kept'],
    'lead a chain of links to a copy': [
      { a: { link: 'b/own' }, b: { link: '${retake.root}/beside/..' } },
      'cat a; echo >a; echo >b/own',
      'kept',
    ],
    'refuse a link to a folder above the project': [
      { l: { link: '${retake.root}/..' } },
      ':',
      /would let a replay alter/,
    ],
    'write no file through a link': [
      { l: out, 'l/new': { text: '' } },
      ':',
      /"l\/new": a link on its way leaves/,
    ],
    'make no folder through a link': [{ l: out, 'l/a/b': { folder: true } }, ':', /a link on its way leaves/],
    'copy nothing through a link': [{ l: out, 'l/': { from: 'tree' } }, ':', /a link on its way leaves/],
    'set no mode through a link': [
      { l: out, './l': { folder: true, mode: '777' } },
      ':',
      /a link on its way leaves/,
    ],
    'write nothing above the scratch folder': [
      { l: { link: '..' }, 'l/new': { text: '' } },
      ':',
      /a link on its way leaves/,
    ],
    'replace a link and not its target': [
      { l: { link: outside.path('kept') }, './l': { text: 'new' } },
      'cat l',
      'new',
    ],
  };
  const fixtureOf = (title: string) => `${Object.keys(cases).indexOf(title)}.session.json`;
  let project: TestProject;
  let report: JsonReport;

  before(async () => {
    project = TestProject.create({
      'retake.jsonc': '{}',
      own: 'kept',
      'tree/private': '',
      'absolute/f': 'kept',
    });
    chmodSync(project.path('tree/private'), 0o600);
    mkdirSync(project.path('tree/empty'), 0o700);
    const links = {
      'tree/near': 'private',
      'tree/dangling': 'nowhere',
      'tree/loop': 'loop',
      'beside/up': '../own',
      'absolute/own': project.path('own'),
      'absolute/inner': project.path('absolute/f'),
      'absolute/future': project.path('future'),
      'leaving/far': path.relative(project.path('leaving'), outside.path('kept')),
    };
    for (const [name, target] of Object.entries(links)) {
      mkdirSync(path.dirname(project.path(name)), { recursive: true });
      symlinkSync(target, project.path(name));
    }
    for (const [title, [files, script, printed, format = 2]] of Object.entries(cases)) {
      const events = typeof printed === 'string' ? [stdout(printed)] : [];
      project.write({ [fixtureOf(title)]: shellWith({ format, files }, script, ...events) });
    }
    report = await retakeJson(project, ['run']);
  });

  for (const [title, [, , printed]] of Object.entries(cases)) {
    it(title, () => {
      const { verdict, reason, diff } = resultFor(report, fixtureOf(title));
      assert.equal(verdict, typeof printed === 'string' ? 'passed' : 'errored', `${reason}\n${diff}`);
      if (typeof printed !== 'string') assert.match(reason, printed);
    });
  }

  it('have altered nothing outside the scratch folder', () => {
    assert.deepEqual(
      [project.read('own'), project.read('absolute/f'), outside.read('kept')],
      ['kept', 'kept', 'kept'],
    );
    assert.ok(!readdirSync(project.root).includes('future'));
    assert.deepEqual([readdirSync(outside.root), statSync(outside.root).mode & 0o777], [['kept'], 0o700]);
  });
});
