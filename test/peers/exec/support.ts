import { existsSync, rmSync } from 'node:fs';
import { TestProject, type Files } from '../../support/project';
import { record, type Stored } from '../support';

/** The real program. It leaves a file in the project whenever it runs. */
const TOOL = String.raw`#!/bin/sh
echo "$*" >>"$(dirname "$0")/../ran"
case $1 in
  say) shift; echo "$*";;
  fail) echo out; echo err >&2; exit 3;;
  crash) kill -USR1 $$;;
  copy) cat /dev/stdin;;
  first) read -r line; echo "took $line";;
  talk) while read -r line; do echo "re: $line"; done; echo bye;;
  serve) trap 'echo stopping; exit 7' TERM; echo ready; while :; do sleep 0.05; done;;
  count) seq 1 "$2";;
  flood) exec yes;;
  run) shift; "$@";;
esac
`;

/** Its "tool" is a peer, and each of `scripts` is the file NAME.sh. */
export function projectWith(
  scripts: Record<string, string>,
  { peer = {}, config = {}, files = {} }: { peer?: object; config?: object; files?: Files } = {},
): TestProject {
  return TestProject.create({
    'retake.jsonc': JSON.stringify({
      path: ['bin'],
      peers: { tool: { protocol: 'exec', ...peer } },
      ...config,
    }),
    'bin/tool': TOOL,
    ...Object.fromEntries(Object.entries(scripts).map(([name, script]) => [`${name}.sh`, script])),
    ...files,
  });
}

export function recordScript(project: TestProject, name: string): Promise<string> {
  return record(project, name, ['sh', project.path(`${name}.sh`)]);
}

/** Whether the real program has run since this was last asked. */
export function realHasRun(project: TestProject): boolean {
  const hasRun = existsSync(project.path('ran'));
  rmSync(project.path('ran'), { force: true });
  return hasRun;
}

export function storedCalls(project: TestProject, name: string): Stored['data'][] {
  const { events } = JSON.parse(project.read(`${name}.session.json`)) as { events: Stored[] };
  return events.filter(({ kind }) => kind === 'exec').map(({ data }) => data);
}
