import fc from 'fast-check';
import { isRecord } from '../../src/base/checks';
import { styles, write } from '../formats/json/layouts';

const PIECES = [
  ...Array.from('{}[],:"\\\n\r\t\0-0e'),
  ...['//', '/*', '*/', '\\u', '\\ud800', 'null', '1e999', '\ufeff', '\u2028', '😀', '\n<<<<<<< a\n'],
];
const WORDS = [
  ...[
    '',
    '..',
    '/',
    '(',
    '(?<',
    '\0',
    '\ud800',
    '\n',
    '/w==',
    '__proto__',
    'constructor',
    'toString',
    'length',
  ],
  ...[
    '${retake.work}',
    '${peer.x.url}',
    '${secret.X}',
    'stdout',
    'stdin',
    'exit',
    'http',
    'ws',
    'grpc',
    'file',
  ],
  ...[
    'screen',
    'request',
    'response',
    'send',
    'recv',
    'error',
    'close',
    'lines',
    'base64',
    'json',
    'id',
    'type',
  ],
];

export const oddValues: fc.Arbitrary<unknown> = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, -1e308),
  fc.jsonValue({ maxDepth: 2 }),
);

const valueChanges = fc.record({
  action: fc.constantFrom('replace', 'remove', 'rename', 'repeat', 'borrow', 'add'),
  at: fc.nat(),
  other: fc.nat(),
  key: fc.constantFrom(...WORDS),
  value: oddValues,
});
const byteChanges = fc.record({
  at: fc.nat(),
  removed: fc.constantFrom(0, 0, 1, 1, 5, 40, Infinity),
  added: fc.oneof(
    fc.constantFrom('', ...PIECES).map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 2 }),
  ),
});

type Slot = [holder: object, key: string];

function slotsOf(value: unknown): Slot[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]): Slot[] => [[value, key], ...slotsOf(item)]);
}

/** One of `samples`, with a few values replaced, removed, renamed, repeated or added. */
export function alteredValues(samples: readonly unknown[], maxChanges = 3): fc.Arbitrary<unknown> {
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(valueChanges, { maxLength: maxChanges }))
    .map(([sample, changes]) => {
      const top = [structuredClone(sample)];
      for (const { action, at, other, key: word, value } of changes) {
        const slots = slotsOf(top);
        const pick = (index: number) => slots[index % slots.length] ?? [top, '0'];
        const [holder, key] = pick(at);
        const copyOf = (slot: Slot): unknown => structuredClone(Reflect.get(...slot));
        const old = copyOf([holder, key]);
        // Plain assignment would not make "__proto__" a key.
        const put = (name: string, item: unknown) =>
          Object.defineProperty(holder, name, {
            value: item,
            enumerable: true,
            writable: true,
            configurable: true,
          });
        if (action === 'replace') put(key, structuredClone(value));
        else if (action === 'borrow') put(key, copyOf(pick(other)));
        else if (Array.isArray(holder) && holder !== top) {
          if (action === 'remove' || action === 'rename') holder.splice(Number(key), 1);
          if (action !== 'remove') holder.splice(other % (holder.length + 1), 0, old);
        } else if (isRecord(holder)) {
          if (action === 'remove' || action === 'rename') Reflect.deleteProperty(holder, key);
          if (action !== 'remove') put(word, action === 'add' ? structuredClone(value) : old);
        }
      }
      return top[0];
    });
}

export function inAnyLayout(values: fc.Arbitrary<unknown>): fc.Arbitrary<string> {
  // `write` does not escape keys.
  const escapeKeys = (value: unknown): unknown => {
    if (!isRecord(value)) return Array.isArray(value) ? value.map(escapeKeys) : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [JSON.stringify(key).slice(1, -1), escapeKeys(item)]),
    );
  };
  return fc.tuple(values, styles).map(([value, style]) => write(escapeKeys(value), style));
}

/** Two in three keep their syntax, or few would get past the parser. */
export function damagedBytes(texts: fc.Arbitrary<string>): fc.Arbitrary<Buffer> {
  const changes = fc.oneof(
    { weight: 2, arbitrary: fc.constant([]) },
    fc.array(byteChanges, { minLength: 1, maxLength: 3 }),
  );
  return fc.tuple(texts, changes).map(([text, each]) =>
    each.reduce((bytes: Buffer, { at, removed, added }) => {
      const start = at % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)]);
    }, Buffer.from(text)),
  );
}
