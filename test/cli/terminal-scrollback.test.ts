import assert from 'node:assert/strict';
import { onlyStep } from '../../src/model/fixture';
import { wholeScreens } from '../../src/model/terminal';
import { fixtureOf, play, screensOf } from '../player/samples';
import { checkCases } from '../support/cases';
import { resultFor, retake, retakeJson, verdicts } from '../support/cli';
import { shellWith } from '../support/fixtures';
import { TestProject } from '../support/project';
import { keys, screen } from '../support/screens';

const A = 'a.session.json';
const numbered = (word: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');

/** Each answer prints thirty lines. "page" visits the alternate screen first. */
const SCRIPT = `while printf '> '; read word; [ "$word" != end ]; do
  if [ "$word" = page ]; then printf '\\033[?1049h\\033[Hpager'; read x; printf '\\033[?1049l'; fi
  seq 30 | sed "s/^/$word /"
done`;
const WORDS = ['one', 'page', 'two'];
const LAST_SCREEN = `${WORDS.map((word) => `> ${word}\n${numbered(word, 30)}`).join('')}> end\n`;

const wholeIn = (text: string) => wholeScreens(onlyStep(fixtureOf(text)));

describe('a terminal session with scrollback', () => {
  let recorded: string;
  before(async () => {
    const project = TestProject.create({ 'run.sh': SCRIPT });
    const args = ['record', A, '--terminal', '--', 'sh', '${retake.root}/run.sh'];
    await retake(project, args, { input: 'one\npage\n\ntwo\nend\n' });
    recorded = project.read(A);
  });
  const withScript = (script: string, fixture = recorded) =>
    TestProject.create({ 'run.sh': script, [A]: fixture });

  it('stores each line once, and still has every screen whole', () => {
    assert.equal(recorded.split('"one 7\\n"').length, 2);
    assert.equal(wholeIn(recorded)[2], 'pager\n');
    assert.equal(wholeIn(recorded).at(-1), LAST_SCREEN);
  });

  it('plays each screen whole, with the cursor at the prompt', () => {
    const { frames } = play(recorded);
    const trimmed = (text: string) => text.trimEnd();
    assert.deepEqual(screensOf(frames).slice(1).map(trimmed), wholeIn(recorded).map(trimmed));
    assert.deepEqual(frames.at(-2)?.cursor, [93, 2]);
  });

  it('exports what it plays', async () => {
    const { stdout } = await retake(withScript(SCRIPT), ['export', A, '--format', 'cast']);
    assert.match(stdout, /one 30[^]*pager[^]*two 30/);
    assert.doesNotMatch(stdout, /screen\.before/);
  });

  it('has a new line to bless in one screen only', async () => {
    const project = withScript(SCRIPT.replace('/"', '/; s/^one 7$/&\\nextra/"').replace('$/&', '\\$/&'));
    const { reason } = resultFor(await retakeJson(project, ['run']), A);
    assert.equal(reason, '1 line of screen 2 changed');
    await retake(project, ['bless']);
    assert.equal(project.read(A).split('\n').length, recorded.split('\n').length + 1);
    assert.equal(wholeIn(project.read(A)).at(-1), LAST_SCREEN.replace('one 7\n', 'one 7\nextra\n'));
  });

  it('notices, and can bless, a rewritten line that an earlier screen stores', async () => {
    const project = withScript(`${SCRIPT}\nprintf '\\033[3A\\033[Krewritten\\033[3B'`);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'changed' });
    await retake(project, ['bless']);
    assert.equal(wholeIn(project.read(A)).at(-1), LAST_SCREEN.replace('two 29', 'rewritten'));
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
  });

  it('leaves the same run in format 1 alone when it is recorded again', async () => {
    const { metadata, events } = JSON.parse(recorded) as { metadata: object; events: { kind: string }[] };
    const screens = wholeIn(recorded).values();
    const old = JSON.stringify({
      metadata: { ...metadata, format: 1 },
      events: events.map((each) =>
        each.kind === 'screen' ? { ...each, data: screen(screens.next().value ?? '').data } : each,
      ),
    });
    const project = withScript(SCRIPT, old);
    assert.equal((await retake(project, ['record', '--again', '--yes', A])).status, 0);
    assert.equal(project.read(A), old);
  });
});

describe('a screen that continues the one before', () => {
  const FIRST = numbered('row', 40);
  const after = (script: string, second: string, metadata: object = {}) =>
    shellWith(
      { format: 2, terminal: {}, ...metadata },
      `stty -echo; seq 40 | sed 's/^/row /'; read x; stty echo; ${script}`,
      screen(FIRST),
      keys('enter'),
      screen(second),
    );
  const digits = { masks: [{ pattern: '\\d+' }] };
  checkCases({
    passes: [after('echo end', '${screen.before}\nend\n'), 'passed'],
    'may be written whole': [after('echo end', `${FIRST}end\n`), 'passed'],
    'means nothing in format 1': [after('echo end', '${screen.before}\nend\n', { format: 1 }), 'changed'],
    'changes if the scrollback is cleared': [
      after(`printf '\\033[3J'; echo end`, '${screen.before}\nend\n'),
      'changed',
    ],
    'changes if the terminal is reset': [
      after(`printf '\\033c'; echo end`, '${screen.before}\nend\n'),
      'changed',
    ],
    'changes if one more line is erased, whatever numbers are masked': [
      after(`printf '\\033[2A\\033[Jend'`, '${screen.before}↑\nend\n', digits),
      'changed',
    ],
    'passes if a kept line is rewritten under a mask': [
      after(`printf '\\033[2Arow 99\\n\\nend'`, '${screen.before}\nend\n', digits),
      'passed',
    ],
    'counts what must appear once with the kept lines': [
      after('echo row 3', '${screen.before}\nrow 3\n', { expect: { once: ['^row 3$'] } }),
      'diverged',
      /printed 2 times/,
    ],
    'is not imitated by a program that prints the mark': [
      after(`printf '\\033c%s\\nend' '\${screen.before}'`, '${screen.before}\nend\n'),
      'changed',
    ],
  });
});
