import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { FileChangeType } from 'vscode-languageserver/node';
import { findDesktopPrograms } from '../../src/os/flow-programs';
import type { PageContent } from '../../src/player/model';
import { retake } from '../support/cli';
import { event, fixtureText } from '../support/fixtures';
import { action } from '../support/flows';
import { needsProgram, skipIfMissing } from '../support/needs';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { Client } from './client';

const [FLOW, PICTURE] = ['calc.session.json', 'calc.screenshots/1.png'];

const typing = (value: string) =>
  fixtureText(
    { format: 2, args: ['xcalc'], desktop: { width: 240, height: 400 } },
    action('click', { x: 100, y: 20 }),
    action('type', { value }),
    event('screenshot', { file: '1.png' }),
  );

describe('a changed screenshot in the server', function () {
  this.timeout(300_000);
  let client: Client | undefined;
  after(() => client?.stop());

  it('is shown as pictures, blessed and undone, and follows its file', async function () {
    const programs = findDesktopPrograms();
    skipIfMissing(this, 'lack' in programs ? programs.lack : undefined);
    needsProgram(this, 'sh', '-c', 'command -v xcalc && command -v ffmpeg');
    // The mask fits the digest that stands for a picture, and must hide nothing.
    const project = TestProject.create({
      'retake.jsonc': '{"masks": [{"pattern": "[0-9a-f]{12}"}]}',
      [FLOW]: typing('12'),
    });
    const { stdout } = await retake(project, ['bless']);
    assert.match(stdout, /^blessed +screenshot 1: no picture is stored /m);
    const picture = () => readFileSync(project.path(PICTURE));
    const [old, path] = [picture(), project.path(FLOW)];
    project.write({ [FLOW]: typing('34') });
    const server = (client = await Client.start(project));
    const show = async () => JSON.parse(await server.ask('retake/playerShow', { path })) as PageContent;

    const [report] = await server.run([FLOW]);
    assert.match(report?.messages[0]?.text ?? '', /^screenshot 1: \d+ pixels changed/);
    assert.equal(report?.messages[0]?.diff, undefined);
    assert.deepEqual(
      (await server.actions(FLOW, '1.png')).map(({ title }) => title),
      ['Bless the new screenshots of this fixture', 'Show the screenshots that differ'],
    );
    assert.equal((await server.ask('retake/changes', {})).groups[0]?.title, '1 fixture changes screenshot 1');
    assert.ok(!(await server.lenses(FLOW, 1)).includes('1: Add a Step'));
    assert.equal((await show()).timeline?.flow?.replay, undefined);
    assert.equal(await server.ask('retake/lacksVideo', { path }), true);

    await server.run([FLOW], undefined, true);
    assert.equal(await server.ask('retake/lacksVideo', { path }), false);
    const { timeline, outputId } = await show();
    const { pictures = [], screenshots: [shown] = [], replay } = timeline?.flow ?? {};
    assert.ok(replay?.video && shown?.changed !== undefined);
    assert.equal(pictures[shown.expected ?? -1], old.toString('base64'));

    const { change } = await server.ask('retake/bless', { paths: [path], shown: outputId });
    const blessed = picture();
    assert.equal(blessed.toString('base64'), pictures[shown.actual ?? -1]);
    const verdict = async () => (await server.ask('retake/report', { path }))?.verdict;
    assert.equal(await verdict(), 'passed');
    await server.ask('retake/undo', { change });
    assert.deepEqual([picture(), await verdict()], [old, 'changed']);

    project.write({ [PICTURE]: blessed });
    await server.tellOfEvents(FileChangeType.Changed, PICTURE);
    await until(async () => server.due.has(FLOW) && (await verdict()) === 'passed');
  });
});
