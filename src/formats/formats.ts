import type { Parsed, Source } from '../base/source';
import type { Draft } from '../model/draft';
import type { Fixture } from '../model/fixture';
import { cram } from './cram/format';
import type { Edited, Format, Settings } from './format';
import { json } from './json/format';
import { printFixture } from './json/print';
import { markdown } from './markdown/format';

/** The first that claims a file reads it. JSON claims all, so it comes last. */
export const FORMATS: readonly Format[] = [cram, markdown, json];

export function formatFor({ path }: Pick<Source, 'path'>): Format {
  return FORMATS.find((format) => format.claims(path)) ?? json;
}

export function readFixture(source: Source | Parsed<Source>): Parsed<Fixture> {
  if (!('ok' in source)) return formatFor(source).read(source);
  return source.ok ? readFixture(source.value) : source;
}

/** A fixture that is in no file. Messages about it name `path`. */
export function fixtureFrom(path: string, draft: Draft): Parsed<Fixture> {
  return json.read({ path, text: printFixture(draft), bom: false });
}

/** The fixture that an edit gives, or what is wrong with it. That completes "the fixture". */
export function readEdited(edited: Edited): Fixture | string {
  if (typeof edited === 'string') return edited;
  const fixture = readFixture(edited);
  return fixture.ok ? fixture.value : `would be invalid (${fixture.problems[0].message})`;
}

/** `fixture` with these keys in its metadata, or why it cannot have them. */
export function withSettings(fixture: Fixture, keys: Settings): Fixture | string {
  const edited = readEdited(formatFor(fixture.source).withSettings(fixture, keys));
  return typeof edited === 'string' ? `the fixture ${edited}.` : edited;
}

/** Whether some transcript may depend on a file of this name. */
export function isCompanion(path: string): boolean {
  return FORMATS.some(({ transcripts }) => transcripts?.isCompanion(path));
}
