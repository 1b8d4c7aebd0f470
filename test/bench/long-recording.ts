import { TestProject } from '../support/project';
import { retake, shown, type Row } from './measure';

const TIMEOUT_MS = 1000;
const PAUSE_MS = 250;

/** A program that keeps printing for longer than `timeoutMs` is recorded, and its fixture passes. */
export async function longRecording(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const timeouts of [2, 20]) {
    const project = TestProject.create({ 'retake.jsonc': JSON.stringify({ timeoutMs: TIMEOUT_MS }) });
    const loop = `for n in $(seq ${(timeouts * TIMEOUT_MS) / PAUSE_MS}); do echo $n; sleep ${PAUSE_MS / 1000}; done`;
    const recordMs = await retake(
      project.root,
      ['record', 'a.session.json', '--', 'sh', '-c', loop],
      /^1\n/,
    )();
    const replayMs = await retake(project.root, ['run'], /1 passed/)();
    rows.push({
      work: `A recording that prints for ${timeouts} times its timeout`,
      figure: `recorded in ${shown(recordMs)}, passed in ${shown(replayMs)}`,
    });
  }
  return rows;
}
