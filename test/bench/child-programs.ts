import { event, shellWith, type EventJson } from '../support/fixtures';
import { TestProject } from '../support/project';
import { race, retake, shown, type Row } from './measure';

const CALLS = 200;
const SCRIPT = `for each in $(seq ${CALLS}); do cat; done`;

function replayOf(config: object, ...events: EventJson[]) {
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify(config),
    'a.session.json': shellWith({ format: 2 }, SCRIPT, ...events),
  });
  return retake(project.root, ['run'], /1 passed/);
}

/** Against the real `cat` with nothing to copy, which is about the least that a child can cost. */
export async function childPrograms(): Promise<Row[]> {
  const call = [event('exec', { event: 'call', peer: 'cat', args: [] }), event('exec', { event: 'exit' })];
  const ms = await race(3, {
    real: replayOf({}),
    standIn: replayOf(
      { peers: { cat: { protocol: 'exec' } } },
      ...Array.from({ length: CALLS }, () => call).flat(),
    ),
  });
  const added = (ms.standIn - ms.real) / CALLS;
  return [
    {
      work: 'A stand-in for a child program, one call',
      figure: `adds ${shown(added)}`,
      target: '30 ms',
      holds: added < 30,
    },
  ];
}
