import { placeOf } from '../base/source';
import { printValue, withSortedKeys, type Value } from '../base/values';
import { isOfTheMoment } from '../compare/headers';
import { readFixture } from '../formats/formats';
import type { Fields } from '../model/copy-differences';
import { eachStep, givenIn, type Fixture } from '../model/fixture';
import { dataOf } from '../model/inputs';
import type { Donor } from '../model/new-call';
import { isOutbound, trafficOf, type TrafficEvent } from '../model/traffic';
import { callsOf, type Call } from '../peers/calls';
import { protocolOf } from '../peers/protocols';
import { discover } from '../project/discover';
import { placeholdersIn } from '../project/placeholders';
import type { Project } from '../project/project';
import type { Projects } from '../project/projects';

const OF_THE_TRANSPORT = ['connection', 'keep-alive', 'content-length', 'transfer-encoding'];

/** Each distinct exchange in the project's fixtures. `named` may hold some that a search does not find. */
export function donorsIn(project: Project, named: readonly string[], projects: Projects): Donor[] {
  const donors = new Map<string, Donor>();
  for (const path of discover([project.root, ...named], projects, true).fixtures) {
    const setting = projects.settingOf(path);
    if (!setting.ok || setting.value.project.root !== project.root) continue;
    const fixture = readFixture(projects.read(path));
    for (const donor of fixture.ok ? donorsOf(fixture.value, project) : []) {
      const key = JSON.stringify([donor.kind, donor.peer, donor.events]);
      if (!donors.get(key)?.origins.push(...donor.origins)) donors.set(key, donor);
    }
  }
  return [...donors.values()];
}

function donorsOf(fixture: Fixture, { config }: Project): Donor[] {
  const calls = eachStep(fixture).flatMap((step) => {
    const found = callsOf(step, config.peers);
    return found.ok ? found.value : [];
  });
  const firstToShow = new Map<string, TrafficEvent | undefined>();
  for (const event of [undefined, ...trafficOf(fixture)])
    for (const name of placeholdersIn(event?.data ?? givenIn(fixture)))
      if (name.startsWith('secret.') && !firstToShow.has(name)) firstToShow.set(name, event);

  return calls.map((call) => {
    const { opening, scriptedMessages } = call;
    const answers = scriptedMessages.flatMap(({ direction, event }) => (direction === 'in' ? event : []));
    const issued = [...firstToShow].flatMap(([name, event]) =>
      event && !isOutbound(event) && answers.includes(event) ? name.slice('secret.'.length) : [],
    );
    return {
      kind: opening.message.kind,
      peer: call.peer,
      call: call.name,
      events: printValue(eventsOf(call, calls)),
      answer: printValue(withSortedKeys(answers.map(essenceOf))),
      isDialogue: call.awaited.length > 0,
      issued: issued.filter((name) => !config.secrets?.includes(name) && !name.includes('#')),
      origins: [
        { path: fixture.source.path, line: placeOf(fixture.source, opening.event.span).range.start.line + 1 },
      ],
    };
  });
}

/** They stand by themselves: with no id, and with what their fixture holds only once for all such calls. */
function eventsOf({ name, opening, scriptedMessages }: Call, all: readonly Call[]): Fields[] {
  const events = scriptedMessages.map(({ event }) => dataOf(event));
  for (const data of events) data.delete('id');
  for (const key of protocolOf(opening.message.kind).storedOnce ?? []) {
    const holder = all.find((each) => each.name === name && key in each.opening.event.data);
    if (holder) events[0]?.set(key, dataOf(holder.opening.event).get(key) ?? null);
  }
  return events;
}

function essenceOf(event: TrafficEvent): Value {
  const data = dataOf(event);
  const headers = data.get('headers');
  const telling = [...(headers instanceof Map ? headers : [])]
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !isOfTheMoment(name) && !OF_THE_TRANSPORT.includes(name));
  for (const key of ['id', 'peer', 'headers']) data.delete(key);
  return telling.length > 0 ? data.set('headers', new Map(telling)) : data;
}
