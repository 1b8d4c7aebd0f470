const DATE = String.raw`(\d{4}-\d\d-\d\d)`;
const TIME = String.raw`(\d\d:\d\d:\d\d)(\.\d+)?`;
const RFC_3339 = new RegExp(String.raw`${DATE}T${TIME}(Z|[+-]\d\d:\d\d)`, 'g');

/* The abbreviations of the time zone database. Any other word there, such as a log level, is text. */
const ZONE_NAMES = (
  'ACDT ACST ADT AEDT AEST AKDT AKST AST AWDT AWST BST CAT CDT CEST CET CST ChST EAT EDT EEST EET EST GMT ' +
  'HDT HKT HST IDT IST JST KST LMT MDT MEST MET MSD MSK MST NDT NST NZDT NZST PDT PKT PST SAST SST UTC ' +
  'WAT WEST WET WIB WIT WITA'
).replaceAll(' ', '|');

/* A zone with no abbreviation repeats its offset, with or without the minutes. */
const GO_TIME_STRING = new RegExp(
  String.raw`${DATE} ${TIME} (?<offset>(?<hours>[+-]\d\d)\d\d) (?:${ZONE_NAMES}|\k<offset>|\k<hours>)\b`,
  'g',
);

/** Rewrites timestamps in UTC. Each keeps its notation, since a change of notation is a change of text. */
export function normaliseInstants(line: string): string {
  return line.replace(RFC_3339, inUtc('T', 'Z')).replace(GO_TIME_STRING, inUtc(' ', ' +0000 UTC'));
}

function inUtc(separator: string, zone: string) {
  return (
    stamp: string,
    date: string,
    time: string,
    fraction: string | undefined,
    offset: string,
  ): string => {
    const local = `${date}T${time}`;
    const instant = new Date(local + offset.replace(/(\d\d)(\d\d)$/, '$1:$2'));
    // Date rolls 30 February over into March, where it must stay the text that it is.
    if (Number.isNaN(instant.getTime()) || !new Date(`${local}Z`).toISOString().startsWith(local))
      return stamp;
    const seconds = instant.toISOString().slice(0, -'.000Z'.length).replace('T', separator);
    return seconds + (fraction ?? '').replace(/\.?0*$/, '') + zone;
  };
}
