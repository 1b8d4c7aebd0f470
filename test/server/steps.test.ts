import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FileChangeType } from 'vscode-languageserver/node';
import type { PageContent } from '../../src/player/model';
import type { Choice, Report } from '../../src/server/protocol';
import { event, exit, fixtureText, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject, type Files } from '../support/project';
import { Client } from './client';
import { Terminal } from './terminals';

const CONFIG = { 'retake.jsonc': '{"fixtures": ["*.t", "*.md", "*.session.json"]}' };

/** A command, and what it is expected to print. */
type Step = [command: string, printed: string];

const json = ([first, ...rest]: [Step, ...Step[]]) =>
  fixtureText(
    { format: 2, args: ['sh', '-c', first[0]] },
    ...[first, ...rest].flatMap(([command, printed], index) => [
      ...(index > 0 ? [event('run', { args: ['sh', '-c', command] })] : []),
      stdout(`${printed}\n`),
      exit({ code: 0 }),
    ]),
  );
const cram = (steps: Step[]) =>
  `A story.\n\n${steps.map(([command, printed]) => `  $ ${command}\n  ${printed}\n`).join('')}`;
const markdown = (steps: Step[]) =>
  `A story.\n\n\`\`\`console\n${steps.map(([command, printed]) => `$ ${command}\n${printed}\n`).join('')}\`\`\`\n`;
const FORMATS = { 'a.session.json': json, 'a.t': cram, 'a.md': markdown };

describe('fixtures of several steps, in the server', () => {
  let client: Client;
  let project: TestProject;
  async function start(files: Files): Promise<void> {
    project = TestProject.create({ ...CONFIG, ...files });
    const env = { XDG_STATE_HOME: TestProject.create().root };
    client = await Client.start(project, { env });
  }
  afterEach(() => client.stop());

  async function run(name: string): Promise<Report> {
    const [report] = await client.run([name]);
    assert.ok(report);
    return report;
  }
  const lastSteps = () => client.runEvents.findLast((each) => each.kind === 'result')?.steps ?? [];
  const verdicts = () => lastSteps().map(({ verdict }) => verdict);
  const lineAt = (name: string, line = -1) => project.read(name).split('\n')[line] ?? '';
  const bless = (...names: string[]) =>
    client.ask('retake/bless', { paths: names.map((name) => project.path(name)) });
  const undo = () => client.ask('retake/undo', {});
  /** Each mark as the text that it strikes out, and what it shows. */
  const marksOf = (name: string, { marks }: Report) =>
    marks.map(({ range: { start, end }, printed }) => [
      lineAt(name, start.line).slice(start.character, end.character),
      printed,
    ]);
  async function addStep(name: string, commandLine: string) {
    const terminal = new Terminal(client, project);
    const done = terminal.record(commandLine, name, { purpose: 'step' });
    await terminal.answer('Replay it once', 'n\r');
    assert.deepEqual(await done, {});
    return terminal.next('saved');
  }

  for (const [name, print] of Object.entries(FORMATS)) {
    describe(name, () => {
      it('gives each step a row and a result, and shows each failure at its own step', async () => {
        const steps: Parameters<typeof json>[0] = [
          ['echo same', 'same'],
          ['echo new', 'old'],
          ['echo broken; (exit 3)', 'fine'],
          ['echo same', 'same'],
          ['echo last; false', 'last'],
        ];
        await start({ [name]: print(steps) });
        const path = project.path(name);
        const [summary] = await client.ask('retake/summaries', { paths: [path] });
        assert.deepEqual([summary?.description, summary?.hasSteps], ['5 steps', true]);
        const rows = await client.ask('retake/steps', { path });
        assert.equal(new Set(rows.map(({ id }) => id)).size, 5);
        rows.forEach(({ label }, index) => assert.ok(label.includes(steps[index]?.[0] ?? '?'), label));

        const { verdict, messages } = await run(name);
        assert.equal(verdict, 'diverged');
        assert.deepEqual(verdicts(), ['passed', 'changed', 'diverged', 'passed', 'diverged']);
        assert.deepEqual(
          lastSteps().map(({ id }) => id),
          rows.map(({ id }) => id),
        );
        assert.deepEqual(
          messages.map(({ step }) => step),
          [2, 4, 1],
        );
        for (const { step = -1, place } of messages) {
          const above = rows.findLastIndex(({ range }) => range.start.line <= place.range.start.line);
          assert.equal(above, step);
        }
        assert.match(messages[0]?.text ?? '', /Newly printed:\n {2}broken\n\n/);
        assert.deepEqual(messages[2]?.diff, { expected: 'old', actual: 'new' });
        assert.deepEqual((await bless(name)).blessed, []);
      });

      it('marks changed words, blesses one hunk of a change that two steps share, and undoes', async () => {
        const story = (second: string) =>
          print([
            ['echo a new word', 'a old word'],
            ['echo a new word', second],
          ]);
        await start({ [name]: story('a old word') });
        assert.deepEqual(marksOf(name, await run(name)), [
          ['old', 'new'],
          ['old', 'new'],
        ]);
        const [group] = (await client.ask('retake/changes', {})).groups;
        assert.deepEqual(
          group?.hunks.map(({ step }) => step),
          [0, 1],
        );

        const selection = { groups: [group.id], only: group.hunks[1] };
        await client.ask('retake/bless', { paths: [project.path(name)], selection });
        assert.equal(project.read(name), story('a new word'));
        await run(name);
        assert.deepEqual(verdicts(), ['changed', 'passed']);
        await undo();
        assert.equal(project.read(name), story('a old word'));
      });

      it('records again only the commands that were shown, and takes no edit of them', async () => {
        const text = print([
          ['echo one', 'one'],
          ['echo two; (exit 3)', 'two'],
        ]);
        await start({ [name]: text });
        const path = project.path(name);
        const {
          commands: [command],
        } = await client.ask('retake/planAgain', { paths: [path] });
        assert.ok(command?.isFixed);
        assert.match(command.shown, /^.*echo one.*\n.*echo two.*$/);
        const again = (more: object) =>
          client.ask('retake/recordAgain', { terminalId: 1, commands: [{ ...command, ...more }] });
        assert.match((await again({ edited: 'echo other' })).refused[0]?.reason ?? '', /cannot be changed/);
        const firstOnly = command.shown.split('\n')[0];
        assert.match(
          (await again({ shown: firstOnly })).refused[0]?.reason ?? '',
          /changed after it was shown/,
        );
        assert.equal(project.read(name), text);

        assert.deepEqual((await again({ options: '--allow-failure ' })).replaced, [path]);
        assert.equal((await run(name)).verdict, 'passed');
        assert.doesNotMatch(
          (await client.ask('retake/transcript', { path, side: 'old' })) ?? '[exit 3]',
          /\[exit 3]/,
        );
        assert.match((await client.ask('retake/transcript', { path, side: 'new' })) ?? '', /\[exit 3]/);
        await undo();
        assert.equal(project.read(name), text);
      });

      it('adds a step that sees what the steps before it left, and undoes', async () => {
        const text = print([['echo milk | tee list', 'milk']]);
        await start({ [name]: text });
        assert.ok((await client.lenses(name, 1)).includes('1: Add a Step'));
        const { step } = await addStep(name, 'cat list');
        assert.equal(step?.number, 2);
        assert.equal((await run(name)).verdict, 'passed');
        assert.deepEqual(lastSteps()[1]?.range, step.range);
        const path = project.path(name);
        assert.match(
          (await client.ask('retake/transcript', { path, side: 'recorded' })) ?? '',
          /\$ cat list\n\n\[stdout]\n {2}milk\n/,
        );
        assert.match((await client.ask('retake/shellCommand', { path })) ?? '', /^.*tee list'?\ncat list$/);
        assert.equal((await undo()).title, `New step of ${name}`);
        assert.equal(project.read(name), text);
      });
    });
  }

  it('blesses one change across the formats, and one undo takes it back', async () => {
    const files = (word: string) =>
      Object.fromEntries(
        Object.entries(FORMATS).map(([name, print]) => [
          name,
          print([
            ['echo x', 'y'],
            ['echo Total: 3', `${word} 3`],
          ]),
        ]),
      );
    const names = Object.keys(FORMATS);
    const texts = () => Object.fromEntries(names.map((name) => [name, project.read(name)]));
    await start(files('Sum:'));
    await client.run(names);
    const action = (await client.actions('a.t', 'Sum:')).find(({ title }) =>
      title.includes('all 3 fixtures'),
    );
    await client.ask('retake/bless', action?.command?.arguments?.[0] as Choice);
    assert.deepEqual(texts(), files('Total:'));
    await undo();
    assert.deepEqual(texts(), files('Sum:'));
  });

  it("marks a transcript's text as it stands, with no escapes", async () => {
    await start({
      'a.t': String.raw`  $ printf '%s\n' '"a\b" new "q"'
  "a\b" old "q"
  $ printf end
  end
  $ printf 'one\n\ntwo\n'
`,
    });
    assert.deepEqual(marksOf('a.t', await run('a.t')), [
      ['old', 'new'],
      ['end', String.raw`end \ no newline at the end`],
      ['', ' + one⏎⏎two'],
    ]);
  });

  it('runs and blesses a command that is typed and not saved, in a file that was no fixture', async () => {
    await start({ 'a.t': '', 'a.md': '# Notes\n' });
    for (const [name, typed, blessed] of [
      ['a.t', '  $ echo milk', '  $ echo milk\n  milk'],
      ['a.md', '```console\n$ echo milk\n```\n', '```console\n$ echo milk\nmilk\n```\n'],
    ] as const) {
      const saved = project.read(name);
      assert.deepEqual(await client.lenses(name, 1), []);
      await client.type(name, typed);
      await until(() => client.fixtures.includes(name));
      assert.deepEqual((await run(name)).messages[0]?.diff, { expected: '', actual: 'milk' });
      await bless(name);
      assert.deepEqual([client.buffers.get(name), project.read(name)], [blessed, saved]);
      assert.equal((await run(name)).verdict, 'passed');
      await client.type(name, 'Only prose.\n');
      await until(() => !client.fixtures.includes(name));
    }
  });

  for (const [name, print, wildcard] of [
    ['a.t', cram, 'took * (glob)'],
    ['a.md', markdown, 'took [..]'],
  ] as const) {
    it(`offers the wildcard of ${name} first where its text varies, and then a mask`, async () => {
      const story = (line: string) =>
        print([
          ['echo steady', 'steady'],
          ['echo "took $$ms"', line],
        ]);
      await start({ [name]: story('took 1ms') });
      assert.equal((await run(name)).verdict, 'unstable');
      assert.deepEqual(verdicts(), ['passed', 'unstable']);
      const [first, second] = await client.actions(name, 'took 1ms');
      assert.ok(first?.isPreferred && second);
      assert.deepEqual(
        [first.title, second.title],
        [`Use a wildcard: ${wildcard}`, 'Add the mask "duration" to retake.jsonc'],
      );
      await client.apply(first);
      assert.equal(project.read(name), story(wildcard));
      assert.equal((await run(name)).verdict, 'passed');

      await client.write({ [name]: story('took 1ms') });
      await client.apply(second);
      assert.equal((await run(name)).verdict, 'passed');
      const [range] = await client.ask('retake/maskedRanges', { path: project.path(name) });
      assert.equal(
        lineAt(name, range?.start.line).slice(range?.start.character, range?.end.character),
        '1ms',
      );
    });
  }

  it("blesses a transcript's expected file, and undoes that unless it was edited", async () => {
    const text = markdown([['echo new | tee list', 'new']]);
    await start({ 'a.md': text, 'a.out/list': 'old\n' });
    assert.deepEqual(marksOf('a.md', await run('a.md')), [['', ' file list changed']]);
    await bless('a.md');
    assert.deepEqual([project.read('a.md'), project.read('a.out/list')], [text, 'new\n']);
    await undo();
    assert.equal(project.read('a.out/list'), 'old\n');

    await run('a.md');
    await bless('a.md');
    project.write({ 'a.out/list': 'mine\n' });
    assert.equal((await undo()).refused[0]?.reason, 'list: it has been edited since.');
    assert.equal(project.read('a.out/list'), 'mine\n');
  });

  it('offers a wildcard for an expected file, unless that has unsaved edits', async () => {
    await start({ 'a.md': markdown([['echo "pid $$" > log; echo ok', 'ok']]), 'a.out/log': 'pid 1\n' });
    await run('a.md');
    const [fix] = await client.actions('a.md', '$ echo');
    assert.ok(fix);
    await client.type('a.out/log', 'mine\npid 1\n');
    assert.ok(!(await client.actions('a.md', '$ echo')).some(({ title }) => title === fix.title));
    await client.apply(fix);
    assert.equal(project.read('a.out/log'), 'pid [..]\n');
  });

  it("follows a transcript's companions", async () => {
    await start({
      'a.md': markdown([['echo new | tee list', 'new']]),
      'a.out/list': 'old\n',
      'a.t': '$ true\n',
    });
    await run('a.md');
    assert.deepEqual(client.fixtureStates.blessable, [project.path('a.md')]);
    project.write({ 'a.out/list': 'new\n' });
    await client.tellOfEvents(FileChangeType.Changed, 'a.out/list');
    await until(() => client.fixtureStates.blessable.length === 0);

    assert.deepEqual(client.fixtures, ['a.md']);
    project.write({ '.cramrc': '[cram]\nindent = 0\n' });
    await client.tellOfEvents(FileChangeType.Created, '.cramrc');
    await until(() => client.fixtures.includes('a.t'));
    assert.equal((await client.ask('retake/steps', { path: project.path('a.t') }))[0]?.label, 'true');
    rmSync(project.path('.cramrc'));
    await client.tellOfEvents(FileChangeType.Deleted, '.cramrc');
    await until(() => !client.fixtures.includes('a.t'));
  });

  it('records a transcript with its traffic, and undoes and redoes both files', async () => {
    const server = createServer((_, response) => response.end('sunny\n')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await start({
      'retake.jsonc': JSON.stringify({
        fixtures: ['*.t'],
        programs: { weather: [process.execPath, '${retake.root}/weather.mjs'] },
        env: { API: '${peer.api.url}' },
        peers: { api: { protocol: 'http', upstream } },
      }),
      'weather.mjs':
        'process.stdout.write(await (await fetch(`${process.env.API}/${process.argv[2]}`)).text());',
    });
    const TRAFFIC = 'a.t.traffic.json';
    try {
      const terminal = new Terminal(client, project);
      const done = terminal.record('weather today', 'a.t');
      await terminal.answer('Replay it once', 'n\r');
      await done;
      const recorded = project.read(TRAFFIC);
      await addStep('a.t', 'weather tomorrow');
      assert.match(project.read(TRAFFIC), /tomorrow/);
      await undo();
      assert.deepEqual(
        [project.read('a.t'), project.read(TRAFFIC)],
        ['  $ weather today\n  sunny\n', recorded],
      );

      const { change, copy = '' } = await undo();
      assert.deepEqual(
        ['a.t', TRAFFIC].filter((name) => existsSync(project.path(name))),
        [],
      );
      assert.equal(readFileSync(`${copy}.traffic.json`, 'utf8'), recorded);
      await client.ask('retake/undo', { change });
    } finally {
      server.close();
    }
    assert.equal((await run('a.t')).verdict, 'passed');
    const show = JSON.parse(
      await client.ask('retake/playerShow', { path: project.path('a.t') }),
    ) as PageContent;
    assert.deepEqual(
      show.timeline?.calls.map(({ label }) => label),
      ['GET /today'],
    );
  });

  it('tells which step a long fixture has come to', async () => {
    await start({ 'a.t': '  $ true\n  $ until test -e "$TESTDIR/go"; do sleep 0.05; done\n  $ true\n' });
    const running = run('a.t');
    await until(() =>
      client.runEvents.some((each) => each.kind === 'step' && each.index === 1 && each.count === 3),
    );
    project.write({ go: '' });
    assert.equal((await running).verdict, 'passed');
    assert.ok((lastSteps()[1]?.durationMs ?? 0) > 0);
  });

  it('gives the last row of a very long fixture all the steps that are left', async () => {
    await start({ 'a.t': `${'  $ true\n'.repeat(2100)}  $ echo new\n  old\n` });
    const [message] = (await run('a.t')).messages;
    assert.equal(lastSteps().length, 2000);
    assert.deepEqual([lastSteps().at(-1)?.label, verdicts().at(-1)], ['102 more steps', 'changed']);
    assert.equal(lineAt('a.t', message?.place.range.start.line), '  old');
  });
});
