import { answer, get, http } from '../peers/support';
import { fixtureText, stdout, type EventJson } from '../support/fixtures';
import { TestProject } from '../support/project';
import { race, retake, shown, type Contender, type Row } from './measure';

const COPIES = 300;
const PEERS = { peers: { api: { protocol: 'http' } } };

function copiesOf(config: object, url: string, ...events: EventJson[]): Contender {
  const fixture = fixtureText({ args: ['curl', '-s', url] }, ...events, stdout('ok\n'));
  const copies = Array.from({ length: COPIES }, (_, index) => [`${index}.session.json`, fixture] as const);
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify(config),
    ok: 'ok\n',
    ...Object.fromEntries(copies),
  });
  return retake(project.root, ['run', '--jobs', '1'], new RegExp(`${COPIES} passed`));
}

/** Against the same program reading the same text from a file, so the cost of its own connection counts as the peer's. */
export async function peers(): Promise<Row[]> {
  const ms = await race(3, {
    file: copiesOf({}, 'file://${retake.root}/ok'),
    peer: copiesOf(PEERS, '${peer.api.url}/a', get('/a'), answer('ok\n')),
    slow: copiesOf(
      PEERS,
      '${peer.api.url}/a',
      get('/a'),
      answer('o'),
      http('chunk', { text: 'k\n' }, 60_000),
    ),
  });
  const [added, slow] = [(ms.peer - ms.file) / COPIES, ms.slow / COPIES];
  return [
    {
      work: 'A warm HTTP peer, one call',
      figure: `adds ${shown(added)} to ${shown(ms.file / COPIES)}`,
      target: '5 ms',
      holds: added < 5,
    },
    {
      work: '… recorded over a minute',
      figure: `${shown(slow)} in all`,
      target: 'no waiting',
      holds: slow < ms.peer / COPIES + 5,
    },
  ];
}
