import * as v from 'valibot';
import * as is from '../../base/checks';
import { content, ofExchange } from '../../model/traffic-schema';

export function between(least: number, most: number, example: number) {
  const message = `must be from ${least} to ${most}, such as ${example}.`;
  return v.optional(v.pipe(is.integer, v.minValue(least, message), v.maxValue(most, message)));
}

export const path = v.optional(
  v.pipe(is.name, v.regex(/^[/*]|^https?:/, 'must start with "/". Leave out the host.')),
);

export const origin = v.optional(
  v.pipe(
    is.name,
    v.regex(
      /^(?:http|ws)s?:\/\/[^/?@\s]+$/,
      'must be a scheme and a host, such as "https://api.example.com". Put the rest in "path".',
    ),
  ),
);

export function exchangeData<const T extends v.ObjectEntries>(entries: T, needs: Record<string, string[]>) {
  const missing = (data: Record<string, unknown>) => needs[String(data.event)]?.find((key) => !(key in data));
  return v.pipe(
    is.closed({ ...ofExchange, ...entries, ...content }),
    v.check(
      (data) => ['json', 'text', 'lines', 'base64'].filter((key) => key in data).length <= 1,
      'has more than one of "json", "text", "lines" and "base64". Choose one.',
    ),
    v.check(
      (data) => !('sse' in data && ['json', 'text', 'lines', 'base64'].some((key) => key in data)),
      'has other content beside "sse". Choose one.',
    ),
    v.check(
      (data) => missing(data) === undefined,
      ({ input }) => `has no "${missing(input) ?? ''}". Add it.`,
    ),
  );
}
