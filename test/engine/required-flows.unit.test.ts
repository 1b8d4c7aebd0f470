import assert from 'node:assert/strict';
import { checkTargets } from '../../src/engine/suite/check-targets';
import { plainPicture, screenshot } from '../support/desktop';
import { fixtureText, stdout } from '../support/fixtures';
import { action, button, flow, page } from '../support/flows';
import { TestProject, type Files } from '../support/project';

const clicks = (metadata: object = {}) =>
  flow('', [action('click', button('Go')), page('- text: gone')], metadata);
const onDesktop = fixtureText(
  { format: 2, args: ['xcalc'], desktop: {} },
  action('press', { key: '1' }),
  screenshot(1),
);
const DESKTOP: Files = { 'calc.session.json': onDesktop, 'calc.screenshots/1.png': plainPicture([9, 9, 9]) };

const CASES: Record<string, [require: unknown[], files: Files, ...expected: RegExp[]]> = {
  'is met by name, by path and by kind, beside commands': [
    [
      { flow: 'in' },
      { flow: 'ui/in' },
      { flow: './ui/in.session.json', kind: 'browser' },
      { flow: 'calc', kind: 'desktop' },
      'xcalc',
    ],
    { 'ui/in.session.json': clicks(), ...DESKTOP },
  ],
  'is met however its accents are encoded': [
    [{ flow: 'caf\u00e9' }],
    { 'cafe\u0301.session.json': clicks() },
  ],
  'is to be recorded as the other flows were': [
    [{ flow: 'out', shows: 'a user signs out' }],
    { 'ui/in.session.json': clicks() },
    /^error: the flow "out" \(a user signs out\) is required, and has no fixture\. Record it: retake record ui\/out\.session\.json --browser 'http:\/\/127\.0\.0\.1:\$\{retake\.port\}\/' -- site$/,
  ],
  'is not met by a longer name or another folder': [
    [{ flow: 'in' }, { flow: 'other/sign-in', kind: 'desktop' }],
    { 'ui/sign-in.session.json': clicks() },
    /"in" is required, and has no fixture/,
    /retake record other\/sign-in\.session\.json --desktop --actions actions\.json -- PROGRAM$/,
  ],
  'is not met by a skipped flow': [
    [{ flow: 'in' }],
    { 'in.session.json': clicks({ skip: 'later' }) },
    /is skipped/,
  ],
  'is not met by a flow that only waits': [
    [{ flow: 'in' }],
    { 'in.session.json': flow('', [action('wait', button('Go')), page('- text: a')]) },
    /^error: .*in\.session\.json has no action\. Delete it, and record it anew: retake record in/,
  ],
  'is not met by another kind of fixture': [
    [{ flow: 'calc', kind: 'browser' }, { flow: 'ls' }],
    { ...DESKTOP, 'ls.session.json': fixtureText({ args: ['ls'] }, stdout('a\n')) },
    /calc\.session\.json is a desktop flow.* --browser URL -- SERVER$/,
    /ls\.session\.json is no flow/,
  ],
  'is not met by a broken file, nor by one that is no fixture of the project': [
    [{ flow: 'in' }, { flow: 'ui/out.json' }],
    { 'in.session.json': '{', 'ui/out.json': clicks() },
    /^error: /,
    /in\.session\.json is not valid/,
    /ui\/out\.json is not among the project's fixtures/,
  ],
  'has only the keys that are known': [[{ flow: 'in', show: 'x' }], {}, /Did you mean "shows"/],
  'is met with a warning by a flow that has lost its pictures': [
    [{ flow: 'calc' }, { flow: 'moved' }],
    {
      ...DESKTOP,
      'calc.screenshots/1.png': 'version 1',
      'moved.session.json': onDesktop.replace('xcalc', 'xedit'),
    },
    /^warning: calc\.screenshots\/1\.png is no PNG/,
    /^warning: moved\.screenshots\/1\.png is missing\. If the fixture was renamed/,
  ],
};

describe('a required flow', () => {
  for (const [title, [require, files, ...expected]] of Object.entries(CASES))
    it(title, () => {
      const { root } = TestProject.create({ 'retake.jsonc': JSON.stringify({ require }), ...files });
      const found = checkTargets(root, []).problems.map(({ severity, message }) => `${severity}: ${message}`);
      assert.equal(found.length, expected.length, found.join('\n'));
      for (const [index, pattern] of expected.entries()) assert.match(found[index] ?? '', pattern);
    });
});
