import path from 'node:path';
import { chooseDriver } from '../../src/drivers/drivers';
import type { GoHarness } from '../../src/drivers/go-harness/detect';
import { goHarness } from '../../src/drivers/go-harness/driver';
import { readSource, relativePath } from '../../src/os/disk';
import { discover } from '../../src/project/discover';
import { Projects } from '../../src/project/projects';
import { TestProject } from '../support/project';
import { command, race, retake, shown, times, type Row } from './measure';

/** On the example, or on the project in the folder that RETAKE_BENCH_GO names. */
export async function go(): Promise<Row[]> {
  const root = path.resolve(process.env.RETAKE_BENCH_GO ?? TestProject.copyOfExample('stock').root);
  const projects = new Projects(readSource, [root], chooseDriver);
  const { fixtures } = discover([root], projects, false);
  const [first = ''] = fixtures;
  const setting = projects.settingOf(first);
  if (!setting.ok || setting.value.driver.name !== goHarness.name)
    throw new Error(`${root} has no Go harness`);
  const { folder, test } = setting.value.driver.options as GoHarness;
  const goTest = (filter: string) =>
    command(folder, ['go', 'test', '.', '-count=1', '-run', filter], /^ok(?!.*no tests)/);
  const ms = await race(5, {
    all: retake(root, ['run'], new RegExp(`${fixtures.length} passed`)),
    goAll: goTest(test),
    one: retake(root, ['run', first], /1 passed/),
    goOne: goTest(`${test}/${relativePath(path.join(folder, 'testdata/sessions'), first)}`),
  });
  const row = (work: string, own: number, other: number): Row => ({
    work,
    figure: `${shown(own)}, ${times(other / own)} as fast as \`go test\` (${shown(other)})`,
    target: '2×',
    holds: other >= 2 * own,
  });
  return [
    row(`Go harness, all ${fixtures.length} fixtures`, ms.all, ms.goAll),
    row('… one fixture', ms.one, ms.goOne),
  ];
}
