import { splitLines } from '../../src/base/lines';
import { event, fixtureText, type EventJson } from './fixtures';

export const screen = (text: string) => event('screen', { lines: splitLines(text) });
export const keys = (...names: string[]) => event('stdin', { keys: names });
export const waitFor = (text: string) => event('wait', { text });

/** A fixture of a shell script on a terminal. */
export function onTty(script: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['sh', '-c', script], terminal: {} }, ...events);
}

/** The same for a Node script. */
export function nodeOnTty(script: string, ...events: EventJson[]): string {
  return fixtureText({ args: [process.execPath, '-e', script], terminal: {} }, ...events);
}

/** The events of a fixture's text, one short string each. */
export function story(text: string): string[] {
  const { events } = JSON.parse(text) as { events: { kind: string; data: Record<string, unknown> }[] };
  return events.map(({ kind, data }) => {
    if (kind === 'screen') return `screen ${(data.lines as string[]).join('')}`;
    return kind === 'stdin' && typeof data.text === 'string'
      ? `stdin ${data.text}`
      : `${kind} ${Object.values(data).join(' ')}`;
  });
}
