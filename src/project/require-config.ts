import * as v from 'valibot';
import * as is from '../base/checks';

const command = v.union(
  [is.name, is.command],
  'must be a command, such as "notes add", or a flow, such as {"flow": "sign-in"}.',
);

const flow = is.closed({
  flow: is.name,
  kind: v.optional(is.oneOf(['browser', 'desktop'])),
  shows: v.optional(is.name),
});

/** An entry of `require`. */
export const requirement = v.lazy((value) => (is.isRecord(value) ? flow : command));

export type RequiredFlow = v.InferOutput<typeof flow>;
export type FlowKind = NonNullable<RequiredFlow['kind']>;

export function isRequiredFlow(entry: v.InferOutput<typeof requirement>): entry is RequiredFlow {
  return is.isRecord(entry);
}
