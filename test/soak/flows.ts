import { readdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { retakeJson } from '../support/cli';
import { copiesOfFlow } from '../support/flows';
import { processesNaming, until } from '../support/processes';
import { TestProject } from '../support/project';

const JOBS = '3';

/** Replays the flows of examples/shopping `count` times in all. True if all passed, and left no process and no folder. */
export async function soakFlows(count: number): Promise<boolean> {
  const [project, temp] = [TestProject.copyOfExample('shopping'), TestProject.create().root];
  project.write(copiesOfFlow(project, ['add', 'remove', 'wrong-password'], count));
  const { results } = await retakeJson(project, ['run', 'copies', '--jobs', JOBS], { env: { TMPDIR: temp } });
  const load = loadavg()[0]?.toFixed(0) ?? '';
  // A process that has been killed takes a moment to go.
  await until(() => processesNaming(temp).length === 0).catch(() => undefined);
  const failed = results.filter(({ verdict }) => verdict !== 'passed');
  const [passed, processes, folders] = [
    results.length - failed.length,
    processesNaming(temp).length,
    readdirSync(temp).length,
  ];
  console.log(
    `${passed} of ${count} passed, ${processes} processes and ${folders} folders left, load average ${load}`,
  );
  for (const { fixture, verdict, reason, diff } of failed.slice(0, 3))
    console.log(`${fixture} is ${verdict}: ${reason}\n${diff.slice(0, 1000)}`);
  return passed === count && processes + folders === 0;
}
