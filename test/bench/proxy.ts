import { answer, get } from '../peers/support';
import { fixtureText, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { race, retake, shown, type Contender, type Row } from './measure';

const CALLS = 200;
const TARGET_MS = 10;

/** Each of curl's calls has a connection of its own. With no `origin`, it reads the same text from a file. */
function calling(origin: string | undefined, fixtures: number): Contender {
  const urls = Array<string>(CALLS / fixtures).fill(`${origin ?? 'file://${retake.root}'}/ok`);
  const fixture = fixtureText(
    { format: 2, args: ['curl', '-s', '-H', 'Connection: close', ...urls] },
    ...urls.flatMap(() => (origin ? [get('/ok', { origin }), answer('ok\n')] : [])),
    stdout('ok\n'.repeat(urls.length)),
  );
  const copies = Array.from({ length: fixtures }, (_, index) => [`${index}.session.json`, fixture] as const);
  const project = TestProject.create({ ok: 'ok\n', ...Object.fromEntries(copies) });
  return retake(project.root, ['run', '--jobs', '1'], new RegExp(`${fixtures} passed`));
}

/** The program's own side of TLS counts as the proxy's. */
export async function proxy(): Promise<Row[]> {
  const ms = await race(3, {
    file: calling(undefined, 1),
    proxied: calling('https://api.test', 1),
    files: calling(undefined, CALLS),
    fixtures: calling('https://api.test', CALLS),
  });
  const [call, first] = [(ms.proxied - ms.file) / CALLS, (ms.fixtures - ms.files) / CALLS];
  return [
    {
      work: 'A warm proxy, one HTTPS call on a new connection',
      figure: `adds ${shown(call)}`,
      target: `${TARGET_MS} ms`,
      holds: call < TARGET_MS,
    },
    { work: "… a fixture's first, with its new authority", figure: `adds ${shown(first)}` },
  ];
}
