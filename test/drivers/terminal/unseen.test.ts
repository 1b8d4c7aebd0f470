import assert from 'node:assert/strict';
import { drawnText } from '../../../src/drivers/terminal/drawn-text';
import { checkCases, type Case } from '../../support/cases';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { event, shellWith, stdin } from '../../support/fixtures';
import { TestProject } from '../../support/project';
import { screen } from '../../support/screens';

const TRACE = 'Traceback (most recent call last):';
const onAlternate = (text: string) => `printf '\\033[?1049h${text}\\n\\033[?1049l'`;

/** A fixture whose script does `first`, and then prints "ok". */
const endingInOk = (first: string, data: object = {}, metadata: object = {}) =>
  shellWith(
    { format: 2, terminal: {}, ...metadata },
    `${first}; echo ok`,
    event('screen', { lines: ['ok\n'], ...data }),
  );

describe('the text that a program drew', () => {
  const cases: [title: string, output: string, text: string][] = [
    ['drops colours and titles', '\x1b]0;title\x07a\x1b[31mb\x1b[0m\x1b(B\r\nc', 'ab\nc'],
    ['keeps what is overwritten', 'one\r\x1b[Ktwo\b\bxx', 'one\ntwo\nxx'],
    [
      'starts a line at another row, with its indentation',
      'a\x1b[3;5Hat\x1b[3;9Hb\x1b[2Cc',
      'a\n    at b  c',
    ],
    ['starts a line on another screen', 'a\x1b[?1049hb\x1b[?25lc\x1b[2Jd', 'a\nbc\nd'],
    ['keeps tabs', '\tat a', '\tat a'],
  ];
  for (const [title, output, text] of cases) it(title, () => assert.equal(drawnText(output), text));
});

describe('text that no screen holds', () => {
  const crashed = /now prints a Python traceback/;
  checkCases(
    {
      'a trace on the alternate screen': [endingInOk(onAlternate(TRACE)), 'diverged', crashed],
      'a trace that is cleared': [
        endingInOk(`echo '${TRACE}'; printf '\\033[H\\033[2J'`),
        'diverged',
        crashed,
      ],
      'a panic that is overwritten': [endingInOk(`printf 'panic: x\\r\\033[K'`), 'diverged', /a Go panic/],
      'what divergeOn forbids, in colour': [
        endingInOk(onAlternate('\\033[31mFATAL\\033[0m disk')),
        'diverged',
        /"FATAL disk", which "divergeOn" forbids/,
      ],
      'what must be absent': [
        endingInOk(onAlternate('oops'), {}, { expect: { absent: ['^oops$'] } }),
        'diverged',
        /must be absent/,
      ],
      'a trace that was recorded, drawn twice': [
        endingInOk(`${onAlternate(TRACE)}; ${onAlternate(TRACE)}`, { erased: ['a Python traceback'] }),
        'passed',
      ],
      'another match than the recorded one': [
        endingInOk(onAlternate('FATAL net'), { erased: ['FATAL disk'] }),
        'diverged',
        /FATAL net/,
      ],
      'the recorded match, under a mask': [
        endingInOk(onAlternate('FATAL 7'), { erased: ['FATAL 12'] }, { masks: [{ pattern: '\\d+' }] }),
        'passed',
      ],
      'harmless text': [endingInOk(onAlternate('menu')), 'passed'],
    },
    { config: { divergeOn: ['^FATAL.*'] } },
  );

  it('is a warning in format 1, which recording again ends', async () => {
    const file = 'a.session.json';
    const project = TestProject.create({ [file]: endingInOk(onAlternate(TRACE), {}, { format: 1 }) });
    const old = await retake(project, ['run']);
    assert.equal(old.status, 0);
    assert.match(old.stdout + old.stderr, /prints a Python traceback.*record it again/);
    await retake(project, ['record', '--again', '--yes', file]);
    assert.match(project.read(file), /"erased": \[\s*"a Python traceback"\s*\]/);
    const renewed = await retake(project, ['run']);
    assert.equal(renewed.status, 0);
    assert.doesNotMatch(renewed.stdout + renewed.stderr, /traceback/);
  });
});

describe('the state in which a program leaves its terminal', () => {
  const escape = (sequence: string) => `printf '\\033${sequence}'`;
  const leaving = (last: string, data: object = {}, format = 2) =>
    shellWith({ format, terminal: {} }, `echo ok; ${last}`, event('screen', { lines: ['ok\n'], ...data }));
  const ways: Record<string, string> = {
    'in raw mode': 'stty -icanon',
    'without echo': 'stty -echo',
    'with Ctrl-C turned off': 'stty -isig',
    'without newline translation': 'stty -opost',
    'with the cursor hidden': escape('[?25l'),
    'with a colour or style on': escape('[31m'),
    'on the alternate screen': escape('[?1049h'),
    'with mouse reporting on': escape('[?1002h'),
    'with focus reporting on': escape('[?1004h'),
    'with bracketed paste on': escape('[?2004h'),
    'with application keys on': escape('[?1h'),
    'with extended keys on': escape('[>1u'),
    'without line wrap': escape('[?7l'),
    'in insert mode': escape('[4h'),
    'with a scroll region set': escape('[1;9r'),
    'with line drawing characters on': escape('(0'),
  };
  const undone = [
    '[?25l',
    '[1;4;44m',
    '[>1u',
    '[>4;2m',
    '(0',
    '[2;9r',
    '[r',
    '(B',
    '[>4m',
    '[<u',
    '[22;24;49m',
    '[?25h',
  ];
  checkCases({
    ...Object.fromEntries(
      Object.entries(ways).map(([phrase, script]): [string, Case] => [
        `is named: ${phrase}`,
        [leaving(script), 'diverged', new RegExp(`^now leaves the terminal ${phrase}\n`)],
      ]),
    ),
    'is fine once restored': [leaving(`stty raw; stty -raw; ${undone.map(escape).join('; ')}`), 'passed'],
    'may be as recorded': [leaving(escape('[?25l'), { leaves: ['hidden cursor'] }), 'passed'],
    'must be as recorded': [leaving('true', { leaves: ['no echo'] }), 'diverged', /no longer leaves/],
    'is not compared in format 1': [leaving('stty raw', {}, 1), 'passed'],
  });

  it('is recorded', async () => {
    const project = TestProject.create({ 'run.sh': `echo ok; stty -echo; ${escape('[?25l')}` });
    const args = ['record', 'a.session.json', '--terminal', '--verify', '--', 'sh', 'run.sh'];
    assert.match((await retake(project, args)).stderr, /The replay passed/);
    assert.match(project.read('a.session.json'), /"leaves": \[\s*"no echo",\s*"hidden cursor"\s*\]/);
  });
});

describe('a replay of a line of 5,000 characters', () => {
  it('says that the terminal cut it, unless the program takes each key as it comes', async function () {
    if (process.platform !== 'linux') this.skip();
    const typing = (mode: string, count: number) =>
      shellWith(
        { terminal: {} },
        `stty -echo ${mode}; head -n 1 | wc -c`,
        stdin(`${'x'.repeat(5000)}\r`),
        screen(`${count}\n`),
      );
    const project = TestProject.create({
      'cut.session.json': typing('', 4096),
      'whole.session.json': typing('-icanon', 5001),
    });
    const report = await retakeJson(project, ['run']);
    assert.deepEqual(verdicts(report), { 'cut.session.json': 'passed', 'whole.session.json': 'passed' });
    assert.deepEqual(
      report.problems.map(({ file, message }) => [file, message.includes('longer than the 4095 bytes')]),
      [['cut.session.json', true]],
    );
  });
});
