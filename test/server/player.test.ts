import assert from 'node:assert/strict';
import type { PageContent } from '../../src/player/model';
import { screensOf } from '../player/samples';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { Client } from './client';

const A = 'a.session.json';
const PRINTS = shell('cat prints', stdout('old\n'));

describe("the server's player", () => {
  let client: Client;
  let project: TestProject;
  async function start(trusted: boolean): Promise<void> {
    project = TestProject.create({
      'retake.jsonc': '{"cwd": "${retake.root}"}',
      [A]: PRINTS,
      prints: 'new\n',
    });
    client = await Client.start(project, { trusted });
  }
  const show = async () =>
    JSON.parse(await client.ask('retake/playerShow', { path: project.path(A) })) as PageContent;
  const bless = ({ outputId }: PageContent) =>
    client.ask('retake/bless', { paths: [project.path(A)], shown: outputId });
  afterEach(() => client.stop());

  it('plays a fixture in an untrusted workspace', async () => {
    await start(false);
    assert.equal(screensOf((await show()).timeline?.frames).at(-1), "$ sh -c 'cat prints'\nold\n");
  });

  it('names the output that it shows, so that Bless writes no other', async () => {
    await start(true);
    await client.run([A]);
    const earlier = await show();
    project.write({ prints: 'newer\n' });
    await client.run([A]);
    assert.deepEqual((await bless(earlier)).blessed, []);
    assert.equal(project.read(A), PRINTS);
    const later = await show();
    assert.match(screensOf(later.timeline?.comparison?.frames).at(-1) ?? '', /«newer»/);
    await bless(later);
    assert.equal(project.read(A), shell('cat prints', stdout('newer\n')));
  });

  it('drops the comparison when the result is stale', async () => {
    await start(true);
    await client.run([A]);
    await client.write({ [A]: shell('cat ./prints', stdout('old\n')) });
    const { timeline, notice } = await show();
    assert.deepEqual([timeline?.command, timeline?.comparison], ["sh -c 'cat ./prints'", undefined]);
    assert.match(notice ?? '', /has changed since the last replay/);
  });
});
