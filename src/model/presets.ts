interface Preset {
  description: string;
  /** Absent for a preset that hides nothing, and changes what counts as equal. */
  pattern?: string;
  /** Its values name things, so it matters where one repeats. */
  identifies?: boolean;
}

/* A colour code ends in a letter and holds digits. A value may follow one, and never starts inside one. */
const COLOUR = String.raw`\x1b\[[\d;]{0,20}`;
const START = String.raw`(?=\w)(?:(?<=${COLOUR}m)|(?<!\w|${COLOUR}))`;

/* After a comma, only Python's milliseconds count: other digits there are the next column. */
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:\.\d+|,\d{3}(?= ))?`;
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const DAY = '(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)';
const TIMESTAMPS = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]${CLOCK}(?:Z|[+-]\d\d:?\d\d)?(?: [+-]\d{4} \w+ m=[+-]\d+\.\d+)?`,
  String.raw`${DAY}, \d\d? ${MONTH} \d{4} ${CLOCK}`,
  String.raw`${DAY} ${MONTH} [ \d]?\d ${CLOCK}(?: [A-Z]{3,4})? \d{4}`,
];
const LONG_MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)';
const WEEKDAY = '(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?';
const [YEAR, MONTH_NUMBER, DAY_NUMBER] = [
  String.raw`[12]\d{3}`,
  '(?:0[1-9]|1[0-2])',
  String.raw`(?:0?[1-9]|[12]\d|3[01])`,
];
const DATES = [
  `${YEAR}-${MONTH_NUMBER}-${DAY_NUMBER}`,
  `${YEAR}/${MONTH_NUMBER}/${DAY_NUMBER}`,
  `${DAY_NUMBER}/${DAY_NUMBER}/${YEAR}`,
  String.raw`${DAY_NUMBER}\.${MONTH_NUMBER}\.${YEAR}`,
  `${WEEKDAY}${DAY_NUMBER}[ -]${LONG_MONTH}[ -]${YEAR}`,
  `${WEEKDAY}${LONG_MONTH} {1,2}${DAY_NUMBER}(?:st|nd|rd|th)?,? ${YEAR}`,
];
const HOST = String.raw`(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f]{0,4}:[\da-f:]{1,39}\])`;
const ASSIGNED = '"?[ =:#]{1,3}';

const TABLE = {
  uuid: {
    description: 'A UUID, in either case.',
    pattern: String.raw`(?<![\da-fA-F])[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}(?![\da-fA-F])`,
    identifies: true,
  },
  timestamp: { description: 'A date with a time of day.', pattern: TIMESTAMPS.join('|') },
  time: { description: 'A time of day, with seconds.', pattern: String.raw`${START}${CLOCK}\b` },
  date: {
    description: 'A day of the calendar, with its year.',
    pattern: String.raw`(?:${START}|(?<=_))(?:${DATES.join('|')})(?!\d)`,
  },
  duration: {
    description: 'A number of seconds, or of a smaller unit.',
    pattern: String.raw`${START}(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµμm]?s|secs?|(?:milli)?seconds?)\b`,
  },
  port: {
    description: 'The number after localhost, an IP address or the word "port".',
    pattern: String.raw`(?=\d)(?<=${HOST}:|\b(?:[Pp]ort|PORT)${ASSIGNED})\d{1,5}\b`,
    identifies: true,
  },
  pid: {
    description: 'The number after "pid" or "process".',
    pattern: String.raw`(?=\d)(?<=\b(?:p?pid|Pid|P?PID|[Pp]rocess)${ASSIGNED})\d+\b`,
    identifies: true,
  },
  'temp-path': {
    description: 'The name of a file or folder directly in a temporary folder.',
    pattern: String.raw`(?<=/\.?tmp/|/var/folders/[\w+-]{2}/[\w+-]{1,40}/T/)[\w-]+(?:\.[\w-]+)*`,
    identifies: true,
  },
  hash: {
    description: 'Seven or more hexadecimal digits that are neither a plain number nor a word.',
    pattern: String.raw`${START}(?:[\da-f]{32,}|[\dA-F]{32,}|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,})\b`,
    identifies: true,
  },
  'unix-time': {
    description: 'Seconds or milliseconds since 1970.',
    pattern: String.raw`${START}[12]\d{9}(?:\d{3}|\.\d+)?\b`,
  },
  instants: { description: 'Timestamps that name the same instant are equal.' },
  spaces: { description: 'Runs of spaces are equal, whatever their length.' },
  json: { description: 'The spacing and key order of JSON do not matter.' },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof TABLE;

/** The most specific first, which is the order in which they are proposed. */
export const PRESETS: Readonly<Record<PresetName, Preset>> = TABLE;
export const PRESET_NAMES = Object.keys(TABLE) as PresetName[];

/** A mask with no pattern is a preset, which either of the other keys may name. */
export function presetOf(mask: { name?: string; preset?: string; pattern?: string }): PresetName | undefined {
  if (mask.pattern !== undefined) return undefined;
  return PRESET_NAMES.find((name) => name === (mask.preset ?? mask.name));
}
