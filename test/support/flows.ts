import { splitLines } from '../../src/base/lines';
import { findBrowser } from '../../src/os/flow-programs';
import { event, fixtureText, type EventJson } from './fixtures';
import { skipIfMissing } from './needs';
import { TestProject, type Files } from './project';

/** Serves each NAME.html of the project at /NAME. */
const SERVER = `
  const { readFileSync, existsSync } = require('node:fs');
  require('node:http').createServer((request, response) => {
    const [name] = request.url.slice(1).split('?');
    if (name === 'crash') process.exit(3);
    if (name === 'mark') require('node:fs').writeFileSync(__dirname + '/marked', '');
    if (name === 'drop') return request.socket.destroy();
    const file = __dirname + '/' + name + '.html';
    const status = { fail: 500, lost: 404 }[name] ?? (existsSync(file) ? 200 : 204);
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' });
    setTimeout(() => response.end(status === 200 ? readFileSync(file) : ''), name === 'slow' ? 1500 : 0);
  }).listen(Number(process.argv[2] ?? process.env.PORT), '127.0.0.1');`;

/** `say(text)` in a page adds a paragraph to it. */
const SAY = `<!doctype html><meta name="viewport" content="width=device-width">
  <script>const say = (text) => void (document.body.appendChild(document.createElement('p')).textContent = text)</script>`;

export const SITE = 'http://127.0.0.1:${retake.port}';

export function needsBrowser(context: Mocha.Context): void {
  const found = findBrowser();
  skipIfMissing(context, 'lack' in found ? found.lack : undefined);
}

/** The files of pages with these bodies, by name. */
export function pages(bodies: Record<string, string>): Files {
  return Object.fromEntries(Object.entries(bodies).map(([name, body]) => [`${name}.html`, SAY + body]));
}

/** A project whose program `site` is a server of its pages. */
export function siteProject(files: Files, config: object = {}): TestProject {
  return TestProject.create({
    'retake.jsonc': JSON.stringify({
      programs: { site: [process.execPath, '${retake.root}/site.cjs'] },
      ...config,
    }),
    'site.cjs': SERVER,
    ...files,
  });
}

export const action = (verb: string, rest: object = {}) => event('action', { do: verb, ...rest });
export const button = (name: string) => ({ role: 'button', name });
export const page = (...lines: string[]) =>
  event('page', { lines: splitLines(lines.map((line) => `${line}\n`).join('')) });

/** A flow that starts at the page of this name. */
export function flow(name: string, events: EventJson[], metadata: object = {}, browser: object = {}): string {
  return fixtureText(
    { format: 2, args: ['site'], browser: { url: `${SITE}/${name}`, ...browser }, ...metadata },
    ...events,
  );
}

/** The events of a recorded flow, a line each: an action's data, a page's last line, or a call. */
export function outline(text: string): unknown[] {
  const { events } = JSON.parse(text) as { events: { kind: string; data: Record<string, unknown> }[] };
  return events.map(({ kind, data }) => {
    if (kind === 'page') return (data.lines as string[]).at(-1)?.trim();
    return kind === 'http'
      ? [data.method, data.origin, data.path, data.status].filter(Boolean).join(' ')
      : data;
  });
}

/** `count` files in the folder "copies", which take turns at being these flows of examples/shopping. */
export function copiesOfFlow(shopping: TestProject, names: readonly string[], count: number): Files {
  const texts = names.map((name) => shopping.read(`flows/${name}.session.json`));
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `copies/${index}.session.json`,
      texts[index % texts.length] ?? '',
    ]),
  );
}
