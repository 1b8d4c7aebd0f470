import { isOtherCall } from '../compare/fields';
import type { SentValues } from '../compare/sent-values';
import type { Difference } from '../model/amendment';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import type { TrafficFault } from '../model/run';
import { callName } from '../model/traffic';
import type { Project } from '../project/project';
import { peersAndProxy } from '../project/proxy-config';
import { mayBeCredential, withoutCredential } from '../secrets/early';
import { callsOf, type Call, type ScriptedMessage } from './calls';
import * as faults from './faults';
import type { Comparison } from './faults';
import { DEAD_LINE, type Caller, type Line } from './line';
import { Misses, type MissContext } from './miss';
import { keepsRoute, nearest } from './nearest';
import { Pacer } from './pacer';
import { protocolOf } from './protocols';
import { UnmadeCalls } from './unmade';

export interface ScriptContext extends MissContext {
  /** Of all steps. */
  sentValues: SentValues;
  isBusy(): boolean;
  onFault(): void;
  /** No message of the program is ever overdue. */
  patient?: boolean;
  /** With this, a request whose fields differ is answered all the same, and reported here at the end with every other. */
  onRequest?(scripted: ScriptedMessage, actual: Message): void;
}

/** The far end of every peer in a replay: it expects the recorded requests, and gives the recorded answers. */
export class Script {
  /** The first thing that the program did differently. */
  fault: TrafficFault | undefined;
  private readonly calls: Call[];
  private readonly scriptedMessages: ScriptedMessage[];
  private readonly unmade: UnmadeCalls;
  private readonly pacer: Pacer;
  private readonly misses: Misses | undefined;
  /** Answered, but to be compared again at the end. */
  private readonly unsettled: { scripted: ScriptedMessage; actual: Message }[] = [];
  /** The fields in which the latest request that was answered all the same differed from the nearest recorded one. */
  private alteration: string | undefined;

  constructor(
    fixture: Fixture,
    project: Project,
    private readonly scriptContext: ScriptContext,
  ) {
    const calls = callsOf(fixture, peersAndProxy(project.config, fixture));
    if (!calls.ok) throw new Error(calls.problems[0].message);
    this.calls = calls.value;
    this.misses = scriptContext.onMiss && new Misses(fixture, scriptContext);
    this.unmade = new UnmadeCalls(this.calls);
    this.scriptedMessages = this.calls
      .flatMap((call) => call.scriptedMessages)
      .sort((a, b) => a.ordinal - b.ordinal);
    this.pacer = new Pacer(fixture, this.scriptedMessages, {
      serve: (scripted) => this.serve(scripted),
      onStall: (awaited) => {
        if (!scriptContext.patient) this.refuse(awaited.call, faults.missing(awaited));
      },
      isBusy: () => scriptContext.isBusy(),
    });
  }

  /** What the program sends is as a fixture would store it. */
  dial(peer: string, opening: Message, caller: Caller): Line {
    const call = this.choose(peer, opening);
    const instead = 'reason' in call ? undefined : call.opening;
    if (this.misses && (!instead || this.compare(instead, opening).differences.length > 0))
      this.misses.note(peer, opening, instead, this.unmade.first?.opening);
    if ('reason' in call) {
      this.note(call);
      caller.refuse(call.reason);
      return DEAD_LINE;
    }
    this.unmade.delete(call);
    call.caller = caller;
    this.take(call.opening, opening);
    return {
      send: (message) => this.hear(call, message),
      hangUp: () => {
        call.hungUp = true;
        this.pacer.advance();
      },
    };
  }

  *compareUnmade(peer: string, actual: Message): Generator<Comparison> {
    for (const { opening } of this.unmade.of(peer)) yield this.compare(opening, actual);
  }

  isConsumedBefore(eventIndex: number): boolean {
    return (this.pacer.firstPending(0)?.event.index ?? Infinity) > eventIndex;
  }

  gaveInput(eventIndex: number): void {
    this.misses?.gaveInput(eventIndex);
    this.pacer.gaveInput(eventIndex);
  }

  /** Once the program has ended: the first thing that it has not sent, or that could not be judged before. */
  conclude(): TrafficFault | undefined {
    const unsent = this.scriptedMessages.find(({ direction, done }) => direction === 'out' && !done);
    const missing = unsent && { ...faults.missing(unsent), missing: true };
    for (const { scripted, actual } of this.unsettled) {
      const stored = this.scriptContext.storeAgain(actual);
      const differences = this.differences(scripted, stored).map(withoutCredential);
      if (this.scriptContext.onRequest) this.scriptContext.onRequest(scripted, stored);
      else if (differences.length > 0) return missing ?? faults.changed({ scripted, differences });
    }
    return missing;
  }

  stop(): void {
    this.pacer.stop();
  }

  private choose(peer: string, actual: Message): Call | TrafficFault {
    const compare = ({ opening }: Call) => this.compare(opening, actual);
    // An `ignore` or a mask that is meant for a field must not make one operation pass for another.
    const isNamed = (call: Call) => !protocolOf(actual.kind).operationOf || call.name === callName(actual);
    const isSame = (call: Call) => isNamed(call) && compare(call).differences.length === 0;
    const ofPeer = (call: Call) => call.peer === peer && call.opening.message.kind === actual.kind;
    const isDue = (call: Call) => this.unmade.isDue(call);
    const isExact = (call: Call) => isNamed(call) && this.differences(call.opening, actual).length === 0;
    for (const call of this.unmade.likely(peer, actual, this.scriptContext.matcherOf(peer)))
      if (ofPeer(call) && isDue(call) && isExact(call)) return call;

    // A field that varies does so in every request, and each would otherwise be compared with all the calls.
    if (this.alteration !== undefined)
      for (const call of this.unmade.of(peer))
        if (ofPeer(call) && call.anyOrder && isNamed(call) && fieldsOf(compare(call)) === this.alteration)
          return call;

    const { first } = this.unmade;
    const candidates = [...this.unmade.of(peer)].filter(ofPeer);
    const due = candidates.filter(isDue).map(compare);
    const near = due.filter(({ scripted }) => isNamed(scripted.call));
    const same = near.filter(({ differences }) => differences.length === 0);
    const match = same.find(({ scripted }) => isExact(scripted.call)) ?? same[0];
    if (match) return match.scripted.call;

    if (/^\w+:\/\//.test(actual.path ?? '')) return faults.foreign(actual);
    const isLenient = this.scriptContext.onRequest !== undefined;
    const early = candidates.find((call) => !isDue(call) && isSame(call));
    if (early && first) return faults.outOfOrder(early, first);
    // Where calls may be added, one of another name is new.
    const kin = this.misses ? near.filter(({ scripted }) => scripted.call.name === callName(actual)) : near;
    const altered = nearest(kin.filter(({ differences }) => !isOtherCall(differences)));
    if (altered && isLenient) this.alteration = fieldsOf(altered);
    if (altered) return isLenient ? altered.scripted.call : faults.changed(altered);
    const named = (calls: Call[]) => calls.filter(({ name }) => name === callName(actual));
    const [later] = named(candidates);
    if (later && first) return faults.outOfOrder(later, first);
    // The path may hold a random part, which only further replays can show.
    const moved = nearest(near.filter(({ differences }) => differences.every(keepsRoute)));
    if (moved && isLenient && !this.misses) return moved.scripted.call;
    const all = this.calls.filter(ofPeer);
    const repeated = nearest(named(all).map(compare));
    if (moved && !repeated) return { ...faults.unrecorded(actual, moved), differences: moved.differences };
    return faults.unrecorded(actual, repeated ?? nearest(due) ?? nearest(all.map(compare)));
  }

  private hear(call: Call, actual: Message): void {
    const scripted = call.awaited.at(-1);
    if (call.hungUp) return;
    if (
      protocolOf(actual.kind).halfCloses &&
      scripted &&
      (actual.event === 'close') !== (scripted.message.event === 'close')
    ) {
      // No message can follow a close, so there is no need to wait and see.
      if (actual.event === 'close') this.refuse(call, faults.missing(scripted));
      else if (actual.event === 'send') this.refuse(call, faults.surplus(call, actual));
      return;
    }
    // A client may always leave. If it had more to send, that is missed at the end.
    if ((actual.event === 'close' || actual.event === 'error') && scripted?.message.event !== actual.event)
      return;
    if (!scripted) {
      this.refuse(call, faults.surplus(call, actual));
      return;
    }
    const comparison = this.compare(scripted, actual);
    if (
      comparison.differences.length > 0 &&
      (!this.scriptContext.onRequest || scripted.message.event === 'close')
    ) {
      this.refuse(call, faults.changed(comparison));
      return;
    }
    if (comparison.differences.length > 0) this.misses?.note(call.peer, actual, scripted);
    call.awaited.pop();
    this.take(scripted, actual);
  }

  private compare(scripted: ScriptedMessage, actual: Message): Comparison {
    const isUnknown = (name: string) => !this.scriptContext.placeholders.has(name);
    return {
      scripted,
      differences: this.differences(scripted, actual).filter((each) => !mayBeCredential(each, isUnknown)),
    };
  }

  private differences({ call, message }: ScriptedMessage, actual: Message): Difference[] {
    return this.scriptContext.matcherOf(call.peer).differences(message, actual);
  }

  private take(scripted: ScriptedMessage, actual: Message): void {
    scripted.done = true;
    this.misses?.passed(scripted);
    if (this.scriptContext.onRequest || this.differences(scripted, actual).length > 0)
      this.unsettled.push({ scripted, actual });
    const { message, call } = scripted;
    const matcher = this.scriptContext.matcherOf(call.peer);
    this.scriptContext.sentValues.learn(() => [matcher.fieldsOf(message), matcher.fieldsOf(actual)]);
    const [second, awaited] = [call.scriptedMessages[1], call.awaited.at(-1)];
    const implied = protocolOf(message.kind).impliedAnswer?.(message, second?.message, awaited?.message);
    if (implied) call.caller?.deliver(implied);
    this.pacer.heard(call);
  }

  private serve(scripted: ScriptedMessage): void {
    const { call, message } = scripted;
    this.misses?.passed(scripted);
    const { answer, inBytes } = this.scriptContext.sentValues.applyTo(message);
    const expand = (text: string) => this.scriptContext.placeholders.expand(inBytes(text));
    const served = protocolOf(message.kind).serve(answer, expand, call.answers.length > 0);
    call.caller?.deliver(served);
  }

  private refuse(call: Call, fault: TrafficFault): void {
    this.note(fault);
    call.hungUp = true;
    call.caller?.refuse(fault.reason);
  }

  private note(fault: TrafficFault): void {
    if (this.fault) return;
    this.fault = fault;
    this.scriptContext.onFault();
  }
}

function fieldsOf({ differences }: Comparison): string {
  return JSON.stringify(differences.map(({ path }) => path));
}
