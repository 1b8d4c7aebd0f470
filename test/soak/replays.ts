import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { callRetake } from '../drivers/go-harness/stock';
import { retakeJson } from '../support/cli';
import { TestProject } from '../support/project';
import { KINDS, type Kind } from './replay-kinds';

/** More than a small machine has cores, so that replays compete with each other too. */
const JOBS = '4';

/** Makes `count` replays, shared evenly among the kinds. True if all passed, and left no scratch folder. */
export async function soakReplays(count: number): Promise<boolean> {
  let steady = true;
  for (const kind of KINDS) {
    const [program, ...args] = kind.needs ?? ['true'];
    if (spawnSync(program, args).status === 0)
      steady = (await replayKind(kind, Math.ceil(count / KINDS.length))) && steady;
    else console.log(`${kind.name}: not run. "${program}" is not installed.`);
  }
  return steady;
}

async function replayKind(kind: Kind, count: number): Promise<boolean> {
  const { name, fixtures, folder = 'copies' } = kind;
  const copies = Array.from(
    { length: count },
    (_, index) => [`${folder}/${index}.session.json`, fixtures[index % fixtures.length] ?? ''] as const,
  );
  const project = kind.project().write(Object.fromEntries(copies));
  const [args, env] = [['run', folder, '--jobs', JOBS], { TMPDIR: TestProject.create().root }];
  const { results } = await (kind.needs?.[0] === 'go'
    ? callRetake(project, args, env)
    : retakeJson(project, args, { env }));

  const failed = results.filter(({ verdict }) => verdict !== 'passed');
  const passed = results.length - failed.length;
  const left = readdirSync(env.TMPDIR).length;
  console.log(
    `${name}: ${passed} of ${count} passed, ${left} scratch folders left, load average ${loadavg()[0]?.toFixed(0) ?? ''}`,
  );
  for (const { fixture, verdict, reason, diff } of failed.slice(0, 3))
    console.log(`${fixture} is ${verdict}: ${reason}\n${diff.slice(0, 1000)}`);
  return passed === count && left === 0;
}
