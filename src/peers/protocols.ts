import { exec } from './exec/protocol';
import { grpc } from './grpc/protocol';
import { http } from './http/protocol';
import type { Protocol } from './protocol';
import { ws } from './ws/protocol';

/** By the `kind` of their events, which is also a peer's `protocol` in the config. */
export const PROTOCOLS = { http, ws, grpc, exec };

export type ProtocolName = keyof typeof PROTOCOLS;

export const PROTOCOL_NAMES = Object.keys(PROTOCOLS) as ProtocolName[];

/** The schema of each protocol's events. */
export const trafficData = Object.fromEntries(
  PROTOCOL_NAMES.map((name) => [name, PROTOCOLS[name].schema]),
) as { [Name in ProtocolName]: (typeof PROTOCOLS)[Name]['schema'] };

/** It must be given only events and messages of that kind. */
export function protocolOf(kind: ProtocolName): Protocol {
  return PROTOCOLS[kind];
}
