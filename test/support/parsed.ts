import assert from 'node:assert/strict';
import type { Range } from '../../src/base/source';
import { parseFixture } from '../../src/formats/json/read';
import { onlyStep, type OneStep } from '../../src/model/fixture';
import { fixtureText, type EventJson } from './fixtures';

export function parsed(text: string): OneStep {
  const fixture = parseFixture({ path: 'a.session.json', text, bom: false });
  if (!fixture.ok) assert.fail(`${fixture.problems[0].message}\n${text}`);
  return onlyStep(fixture.value);
}

export function fixtureOf(events: EventJson[], metadata: Record<string, unknown> = {}): OneStep {
  return parsed(fixtureText({ args: ['app'], ...metadata }, ...events));
}

/** `text` with the range between « and ». */
export function marked(text: string, { start, end }: Range): string {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const offset = ({ line, character }: Range['start']) => lines.slice(0, line).join('').length + character;
  return `${text.slice(0, offset(start))}«${text.slice(offset(start), offset(end))}»${text.slice(offset(end))}`;
}

export function textIn(text: string, range: Range): string {
  return /«(.*)»/s.exec(marked(text, range))?.[1] ?? '';
}
