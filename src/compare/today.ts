import { splitLines } from '../base/lines';
import type { Hunk } from '../model/hunks';
import { textsOfRun, type Actual } from '../model/run';
import type { Mask } from '../model/schema';
import { REPLAY_BUDGET_MS, unlessOutOfTime } from './budget';
import { lineKey } from './masks';

const MONTHS = [
  'Jan(?:uary)?',
  'Feb(?:ruary)?',
  'Mar(?:ch)?',
  'Apr(?:il)?',
  'May',
  'June?',
  'July?',
  'Aug(?:ust)?',
  'Sep(?:t|tember)?',
  'Oct(?:ober)?',
  'Nov(?:ember)?',
  'Dec(?:ember)?',
];
const WEEKDAY = String.raw`\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b`;
const TIME = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?`;

/** The usual ways to write a date, from a pattern for each part. `mm` and `dd` are the parts in two digits. */
function spellings(parts: Record<'year' | 'yy' | 'month' | 'mm' | 'name' | 'day' | 'dd', string>): string {
  const { year, yy, month, mm, name, day, dd } = parts;
  const nth = `${day}(?:st|nd|rd|th)?`;
  return [
    String.raw`(?<!\d)${year}[-/.]${month}[-/.]${day}(?!\d)`,
    String.raw`(?<!\d)${year}${mm}${dd}(?:[-_T]?\d{4}(?:\d\d)?)?(?!\d)`,
    String.raw`(?<![\d.])(?:${day}[-/.]${month}|${month}[-/.]${day})[-/.]${year}(?!\d)`,
    String.raw`(?<![\d/])(?:${day}/${month}|${month}/${day})/${yy}(?![\d/])`,
    String.raw`(?<![\d:])${nth}[-/ ]${name}\b(?:[-/ ]${year}\b|(?!,?[-/ ]\d{4}| +\d\d?\b(?!:)))`,
    String.raw`\b${name}\.? {1,2}${nth}\b(?:(?: ${TIME}(?: [A-Z]{3,4})?)?,? {1,2}${year}\b|(?!(?: ${TIME}(?: [A-Z]{3,4})?)?,? {1,2}\d{4}))`,
  ].join('|');
}

const ANY_DATE = spellings({
  year: String.raw`[12]\d{3}`,
  yy: String.raw`\d\d`,
  month: String.raw`\d\d?`,
  mm: String.raw`[01]\d`,
  name: `(?:${MONTHS.join('|')})`,
  day: String.raw`\d\d?`,
  dd: String.raw`[0-3]\d`,
});
const ANY_MOMENT = new RegExp(`${ANY_DATE}|${TIME}|${WEEKDAY}`, 'g');

/** Matches the date at `ms`, in UTC or in this machine's zone. */
function patternOfDay(ms: number): RegExp {
  const days = [ms, ms - new Date(ms).getTimezoneOffset() * 60_000].map((each) => {
    const [year = '', mm = '', dd = ''] = new Date(each).toISOString().split(/[-T]/);
    const [month, day] = [`0?${Number(mm)}`, `0?${Number(dd)}`];
    return spellings({ year, yy: year.slice(2), month, mm, name: MONTHS[Number(mm) - 1] ?? '', day, dd });
  });
  return new RegExp([...new Set(days)].join('|'));
}

/** Whether a run's text, or the name of one of its files, holds today's date where no mask hides it. */
export function holdsToday(run: readonly Actual[], masks: readonly Mask[], nowMs = Date.now()): boolean {
  const [today, key] = [patternOfDay(nowMs), lineKey(masks, false)];
  const names = run.flatMap(({ output }) => [...(output.shapes ?? output.files).keys()]);
  const lines = [...textsOfRun(run), ...names].filter((text) => today.test(text)).flatMap(splitLines);
  const find = () => lines.some((line) => today.test(line) && today.test(key(line)));
  return unlessOutOfTime(REPLAY_BUDGET_MS, find) ?? false;
}

/** Whether today's date has taken the place of another, and nothing has changed but dates and times of day. */
export function isOnlyToday(hunks: readonly Hunk[], masks: readonly Mask[], nowMs = Date.now()): boolean {
  const [today, key] = [patternOfDay(nowMs), lineKey(masks, false)];
  const count = (lines: readonly string[]) => lines.filter((line) => today.test(line)).length;
  const timeless = (lines: readonly string[]) =>
    lines.map((line) => key(line).replace(ANY_MOMENT, '\0')).join('');
  const isAll = () => hunks.every(({ removed, added }) => timeless(removed) === timeless(added));
  return (
    hunks.some(({ removed, added }) => count(added) > count(removed)) &&
    (unlessOutOfTime(REPLAY_BUDGET_MS, isAll) ?? false)
  );
}

export function isToday(ms: number, nowMs = Date.now()): boolean {
  return patternOfDay(nowMs).test(new Date(ms).toISOString());
}
