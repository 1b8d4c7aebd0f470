import { mapStrings, printValue, toValue } from '../../base/values';
import { parseValue } from '../../json/parse-value';
import type { Difference } from '../../model/amendment';
import { copyDifferences, type Fields } from '../../model/copy-differences';
import { givenIn, type Fixture } from '../../model/fixture';
import type { Message } from '../../model/message';
import type { Donor, Miss } from '../../model/new-call';
import { formatOf } from '../../model/schema';
import { callName, readMessage, trafficOf, type TrafficEvent } from '../../model/traffic';
import { protocolOf, type ProtocolName } from '../../peers/protocols';
import { placeholdersIn } from '../../project/placeholders';
import type { Setting } from '../../project/project';

/** A donor's events as one fixture can hold them. Unless `isSure`, only a replay tells whether they match. */
export interface Fitted {
  donor: Donor;
  events: Fields[];
  isSure: boolean;
}

const SECRET = /\$\{secret\.(\w+)(#\w+)?\}/g;

/** Undefined if the donor answers another request than `lack`, or if the fixture cannot hold its exchange. */
export function fit(donor: Donor, lack: Miss, fixture: Fixture, setting: Setting): Fitted | undefined {
  const request = lack.request();
  const protocol = protocolOf(donor.kind);
  const { storedOnce = [] } = protocol;
  const isNamesake = donor.call === lack.call;
  if (donor.kind !== request.kind || (lack.peer !== '' && donor.peer !== lack.peer)) return undefined;
  if (protocol.operationOf && !isNamesake) return undefined;
  const events = inFormatOf(fixture, donor.kind, parseValue(donor.events) as Fields[]);
  const [opening] = events ?? [];
  if (!events || !opening) return undefined;

  const isHeld = (key: string) =>
    trafficOf(fixture).some((event) => key in event.data && callName(readMessage(event)) === donor.call);
  for (const key of storedOnce.filter(isHeld)) opening.delete(key);
  // What the donor brings may be needed to read the request.
  const isReadable = !storedOnce.some((key) => opening.has(key));
  const differences =
    isReadable || lack.instead ? lack.differences(messageOf(donor.kind, opening)) : undefined;
  const { secrets = [] } = setting.project.config;
  if (differences ? !differences.every((each) => isOtherLogin(each, secrets)) : !isNamesake) return undefined;
  copyDifferences(differences ?? [], toValue(request) as Fields, opening);

  const placeholders = placeholdersIn(JSON.parse(printValue(events)));
  if (placeholders.some((name) => !name.startsWith('secret.') && !lack.knows(name))) return undefined;
  if (!setting.driver.can.takesAdditions) opening.delete('peer');
  return {
    donor,
    events: withOwnSecrets(events, donor.issued, fixture),
    isSure: differences !== undefined && !donor.isDialogue,
  };
}

/** Undefined if the fixture's format cannot hold them. */
export function inFormatOf(fixture: Fixture, kind: ProtocolName, events: Fields[]): Fields[] | undefined {
  if (formatOf(fixture.metadata) >= 2) return events;
  const protocol = protocolOf(kind);
  const older = events.flatMap((data) => protocol.inFormat1?.(data, messageOf(kind, data)) ?? []);
  const withoutChecks = (text: string) => text.replace(SECRET, '$${secret.$1}');
  return older.length === events.length ? mapStrings(older, withoutChecks) : undefined;
}

function messageOf(kind: ProtocolName, exact: Fields): Message {
  return readMessage({ kind, exact, data: JSON.parse(printValue(exact)) as unknown } as TrafficEvent);
}

/** Each fixture names the credentials in its traffic for itself. Those of the config mean the same in all. */
function isOtherLogin({ before, after }: Difference, listed: readonly string[]): boolean {
  const blank = (text: string) =>
    text
      .replace(SECRET, (whole, name: string, check?: string) =>
        listed.includes(name) || check ? whole : '‹›',
      )
      .replace('‹any credential›', '‹›');
  return typeof before === 'string' && typeof after === 'string' && blank(before) === blank(after);
}

/** A secret that the new answer issues must not pass for one that the fixture has already. */
function withOwnSecrets(events: Fields[], issued: readonly string[], fixture: Fixture): Fields[] {
  if (issued.length === 0) return events;
  const used = placeholdersIn([
    givenIn(fixture),
    fixture.steps.map((step) => step.events.map(({ data }) => data)),
  ]);
  const taken = new Set(used.map((name) => name.replace(/^secret\.|#.*/g, '')));
  const names = new Map<string, string>();
  for (const name of issued.filter((each) => taken.has(each))) {
    let count = 2;
    while (taken.has(`${name}_${count}`) || issued.includes(`${name}_${count}`)) count++;
    names.set(name, `${name}_${count}`);
  }
  return mapStrings(events, (text) =>
    text.replace(SECRET, (whole, name: string) => whole.replace(name, names.get(name) ?? name)),
  );
}
