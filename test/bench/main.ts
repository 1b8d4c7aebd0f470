import { availableParallelism, cpus, loadavg } from 'node:os';
import { bulk, large } from './blessing';
import { childPrograms } from './child-programs';
import { editor } from './editor';
import { flows } from './flows';
import { go } from './go';
import { grouping } from './grouping';
import { importing } from './importing';
import { library } from './library';
import { longRecording } from './long-recording';
import type { Benchmark } from './measure';
import { presets, rewritten } from './output';
import { peers } from './peers';
import { proxy } from './proxy';
import { requests } from './requests';
import { base, single, suites } from './suites';
import { terminal } from './terminal';
import { cram, steps } from './transcripts';

const BENCHMARKS: Record<string, Benchmark> = {
  suites,
  base,
  cram,
  steps,
  single,
  editor,
  bulk,
  large,
  grouping,
  presets,
  rewritten,
  requests,
  terminal,
  longRecording,
  peers,
  childPrograms,
  proxy,
  flows,
  library,
  importing,
  go,
};

async function main(names: string[]): Promise<void> {
  const machine = `${cpus()[0]?.model ?? process.arch}, ${availableParallelism()} cores`;
  console.log(`Node ${process.version}, ${machine}, load ${loadavg()[0]?.toFixed(1) ?? ''}.\n`);
  console.log('| Work | Median | Target | Holds |\n| --- | --- | --- | --- |');
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    const benchmark = BENCHMARKS[name];
    if (!benchmark)
      throw new Error(`there is no benchmark "${name}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
    for (const { work, figure, target = '', holds } of await benchmark())
      console.log(
        `| ${work} | ${figure} | ${target} | ${holds === undefined ? '' : holds ? 'yes' : '**no**'} |`,
      );
  }
}

void main(process.argv.slice(2));
