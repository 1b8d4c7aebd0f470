import { excerpt, messageOf } from '../../base/display';
import { printValue } from '../../base/values';
import { exchangesOf } from '../../model/exchanges';
import { placeOfEvent, type EventOf, type Fixture } from '../../model/fixture';
import type { Message } from '../../model/message';
import { readMessage } from '../../model/traffic';
import { CONFIG_NAME } from '../../project/config';
import { peersFor } from '../../project/peer-config';
import { placeholdersIn } from '../../project/placeholders';
import type { PeerContext } from '../line';
import type { Codec } from './codec';
import { reflectionMethod } from './reflection-schema';
import { Schema, type Method } from './schema';

const SCHEMAS_KEPT = 200;
const unpacked = new Map<string, Schema>();

export function carriesMessage({ event }: Pick<Message<'grpc'>, 'event'>): boolean {
  return ['request', 'send', 'response', 'recv'].includes(event);
}

export function codecOf(
  method: Method | undefined,
  { event }: Pick<Message<'grpc'>, 'event'>,
): Codec | undefined {
  return method?.[event === 'request' || event === 'send' ? 'request' : 'response'];
}

/** What one peer knows of its methods: from its `protos`, and in a replay from the fixture. */
export class Methods {
  private readonly recorded: EventOf<'grpc'>[] = [];
  private readonly schemas = new Map<string, Schema>();

  constructor(
    private readonly peerContext: PeerContext,
    private readonly protos: Schema | undefined,
  ) {}

  find(path: string): Method | undefined {
    return this.protos?.method(path) ?? this.schemas.get(path)?.method(path) ?? reflectionMethod(path);
  }

  /** Whether a replay is to open a call of it before its first message. */
  opensAtOnce(path: string): boolean {
    const events = this.recorded.filter(({ data }) => data.method === path);
    if (events.length > 0) return events.some(({ data }) => data.event === 'open');
    return this.find(path)?.clientStreams ?? true;
  }

  /** Takes in the peer's events, and ends the run at the first that cannot be used. */
  study(fixture: Fixture): void {
    const { peerContext } = this;
    const exchanges = exchangesOf(fixture);
    for (const { steps } of exchanges.ok ? exchanges.value : []) {
      const { kind, data } = steps[0].event;
      if (!peersFor(kind, data.peer, peerContext.project.config.peers).includes(peerContext.name)) continue;
      for (const { event } of steps) if (event.kind === 'grpc') this.recorded.push(event);
    }
    const check = (key: 'schema' | 'payload', findFault: (event: EventOf<'grpc'>) => string | undefined) =>
      this.recorded.every((event) => {
        const fault = event.data[key] === undefined ? undefined : findFault(event);
        if (fault) peerContext.fail(fault, placeOfEvent(fixture, event, key));
        return !fault;
      });
    if (check('schema', ({ data }) => this.addSchema(data.method, data.schema ?? '')))
      check('payload', (event) => this.findMisfit(readMessage(event) as Message<'grpc'>));
  }

  private addSchema(path: string, base64: string): string | undefined {
    try {
      const schema = unpacked.get(base64) ?? Schema.unpack(base64);
      if (unpacked.size >= SCHEMAS_KEPT) unpacked.clear();
      unpacked.set(base64, schema);
      this.schemas.set(path, schema);
      return undefined;
    } catch (error) {
      return `this "schema" is damaged: ${excerpt(messageOf(error))}. Record the fixture again.`;
    }
  }

  private findMisfit(message: Message<'grpc'>): string | undefined {
    const { method: path, payload = null, message_type: named } = message;
    if (!carriesMessage(message)) return `an "${message.event}" event has no payload. Remove it.`;
    const method = this.find(path);
    const codec = codecOf(method, message);
    if (!codec) {
      return `peer "${this.peerContext.name}" has no schema for ${excerpt(path)}. Add its .proto file to the peer's "protos" in ${CONFIG_NAME}.`;
    }
    const { typeName } = codec.type;
    if (named !== undefined && named !== typeName)
      return `this is a ${excerpt(named)}, where the schema has a ${typeName}. Correct "message_type", or record again.`;
    try {
      if (codec === method?.request) codec.respell(payload);
      else codec.encode(payload);
      return undefined;
    } catch (error) {
      // A placeholder may stand where its value fits and its name does not.
      if (placeholdersIn(printValue(payload)).length > 0) return undefined;
      return misfitOf(typeName, error);
    }
  }
}

export function misfitOf(typeName: string, error: unknown): string {
  return `a payload is no ${typeName}: ${excerpt(messageOf(error), 300)}. Correct it or the peer's "protos", or record again.`;
}
