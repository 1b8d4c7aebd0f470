import { encodeBytes } from '../../base/bytes';
import { remember } from '../../base/remember';
import {
  decodeSource,
  errorAt,
  failure,
  placeOf,
  type Companion,
  type Parsed,
  type Place,
} from '../../base/source';

type Section = Map<string, { value: string; place: Place }>;
export type Sections = Map<string, Section>;

/**
 * As Python's configparser reads a file. A key ends at "=" or ":", a line that is indented further goes on with its
 * value, and `[DEFAULT]` counts for every section.
 */
export function readSections(file: Companion): Parsed<Sections> {
  const source = decodeSource(file.path, encodeBytes(file.text));
  if (!source.ok) return source;
  const sections: Sections = new Map();
  let section: Section | undefined;
  let last: { entry: { value: string }; indent: number } | undefined;
  for (const { 0: line, index: offset } of source.value.text.matchAll(/.+/g)) {
    const [text, indent] = [line.trim(), line.search(/\S/)];
    if (/^(?:[#;]|$)/.test(text)) continue;
    const place = placeOf(source.value, { offset, length: line.length });
    const [, name] = /^\[(.+)\]/.exec(text) ?? [];
    const [, key, value = ''] = /^([^=:]+)[=:](.*)/.exec(text) ?? [];
    if (last && indent > last.indent) last.entry.value = `${last.entry.value}\n${text}`.trim();
    else if (name !== undefined)
      [section, last] = [remember(sections, name, (): Section => new Map()), undefined];
    else if (!section)
      return failure(errorAt(place, 'this line is in no section. Put "[cram]" or "[prysk]" above it.'));
    else if (key === undefined)
      return failure(errorAt(place, 'this is no option. Write it as "name = value", or start it with "#".'));
    else {
      const entry = { value: value.trim(), place };
      section.set(key.trim().toLowerCase().replaceAll('_', '-'), entry);
      last = { entry, indent };
    }
  }
  const defaults = sections.get('DEFAULT') ?? [];
  return {
    ok: true,
    value: new Map(Array.from(sections, ([name, own]) => [name, new Map([...defaults, ...own])])),
  };
}
