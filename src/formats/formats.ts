import type { Parsed, Source } from '../base/source';
import type { Draft } from '../model/draft';
import type { Fixture } from '../model/fixture';
import type { Format } from './format';
import { json } from './json/format';

/** The first that claims a file reads it. JSON claims all, so it comes last. */
export const FORMATS: readonly Format[] = [json];

export function formatFor({ path }: Pick<Source, 'path'>): Format {
  return FORMATS.find((format) => format.claims(path)) ?? json;
}

export function readFixture(source: Source | Parsed<Source>): Parsed<Fixture> {
  if (!('ok' in source)) return formatFor(source).read(source);
  return source.ok ? readFixture(source.value) : source;
}

/** A new fixture, as it would be stored at `path`. */
export function fixtureFrom(path: string, draft: Draft): Parsed<Fixture> {
  return readFixture({ path, text: formatFor({ path }).print(draft), bom: false });
}
