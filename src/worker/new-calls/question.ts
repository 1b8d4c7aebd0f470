import { createHash } from 'node:crypto';
import { excerpt } from '../../base/display';
import { exactly } from '../../base/lines';
import { printValue, toValue, type Value, type ValuePath } from '../../base/values';
import { fieldName, findDifferences } from '../../compare/fields';
import { parseValue } from '../../json/parse-value';
import { valueAt, type Fields } from '../../model/copy-differences';
import type { Fixture } from '../../model/fixture';
import type { Miss, Question } from '../../model/new-call';
import { PROXY, readableContent } from '../../model/traffic';
import { CONTENT_KEYS } from '../../model/traffic-schema';
import { protocolOf } from '../../peers/protocols';
import { inFormatOf, type Fitted } from './fit';

const FIELDS_SHOWN = 4;
const CONTENT = [...CONTENT_KEYS, 'payload'];

/** The donors that give one answer. */
export type Alike = [Fitted, ...Fitted[]];

export function optionId([{ donor }]: Alike): string {
  return digestOf([donor.call, donor.answer]);
}

export function questionAbout(lack: Miss, options: readonly Alike[]): Question {
  const request = lack.request();
  const { words } = protocolOf(request.kind).describe(request);
  const answers = options.map(([{ donor }]) => parseValue(donor.answer) ?? null);
  const [first = null] = answers;
  const paths = answers.flatMap((each) =>
    findDifferences(first, each, { ignore: [], key: exactly }).map(({ path }) => path),
  );
  const differing = [...new Map(paths.map((path) => [path.join('.'), path])).values()];
  // A harness does not show what the program sends.
  const isSeen = lack.differences(request) !== undefined;
  const content = isSeen ? readableContent(request).replace(/\s*\n\s*/g, ' ') : '';
  const draft = [...(isSeen ? [] : [requestData(lack)]), ...blankAnswer(lack)];
  return {
    id: digestOf([lack.peer, lack.call, lack.identity(), options.map(optionId).sort()]),
    call: lack.call,
    request: excerpt(`${words.join(' ')} ${content}`.trim(), 300),
    options: options.map((alike, index) => ({
      id: optionId(alike),
      summary: summaryOf(answers[index] ?? null, differing),
      origins: alike.flatMap(({ donor }) => donor.origins),
    })),
    draft: printValue(draft.length === 1 ? draft[0] : draft, { spaced: true }),
  };
}

/** The events of the exchange with a response that a person gave, or what is wrong with that. */
export function exchangeWith(response: string, lack: Miss, fixture: Fixture): Fields[] | string {
  const value = parseValue(response);
  const given = Array.isArray(value) ? value : [value];
  if (given.length === 0 || !given.every((each) => each instanceof Map))
    return 'it is not a JSON object, or a list of them';
  const [only = [], ...others] = blankAnswer(lack);
  const blank = others.length > 0 ? [] : [...only].filter(([key]) => !CONTENT.includes(key));
  const events = given.map((data) => (data.has('event') ? data : new Map([...blank, ...data])));
  const request = requestData(lack);
  const whole = events[0]?.get('event') === request.get('event') ? events : [request, ...events];
  return inFormatOf(fixture, lack.request().kind, whole) ?? 'format 1 cannot hold it';
}

export function requestData(lack: Miss): Fields {
  return toValue({
    peer: [PROXY, ''].includes(lack.peer) ? undefined : lack.peer,
    ...lack.request(),
    kind: undefined,
  }) as Fields;
}

function blankAnswer(lack: Miss): Fields[] {
  const request = lack.request();
  return toValue(protocolOf(request.kind).blankAnswer(request)) as Fields[];
}

/** The fields that tell it from the other answers. */
function summaryOf(answer: Value, differing: readonly ValuePath[]): string {
  const fields = differing.slice(0, FIELDS_SHOWN).map((path) => {
    const value = valueAt(answer, path);
    const name = path[0] === 0 && path.length > 1 ? fieldName(path.slice(1)) : fieldName(path);
    return `${name}: ${value === undefined ? '(absent)' : excerpt(printValue(value), 60)}`;
  });
  return [...fields, ...(differing.length > FIELDS_SHOWN ? ['…'] : [])].join(', ');
}

function digestOf(parts: unknown): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}
