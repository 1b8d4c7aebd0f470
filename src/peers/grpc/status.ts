import { headerOf, type Headers, type Message } from '../../model/message';
import { unlessEmpty, without } from './metadata';
import { END_OF_STREAM } from './roles';
import { contentsOf, encodeField } from './wire';

/** By number, as Go prints them. */
const NAMES = [
  ...(['OK', 'Canceled', 'Unknown', 'InvalidArgument', 'DeadlineExceeded', 'NotFound'] as const),
  ...(['AlreadyExists', 'PermissionDenied', 'ResourceExhausted', 'FailedPrecondition', 'Aborted'] as const),
  ...(['OutOfRange', 'Unimplemented', 'Internal', 'Unavailable', 'DataLoss', 'Unauthenticated'] as const),
];

export type CodeName = (typeof NAMES)[number];
export type Ending = Pick<Message<'grpc'>, 'error' | 'status' | 'trailers'>;
type Status = NonNullable<Ending['status']>;

const DETAILS = 'grpc-status-details-bin';

export function failureOf(name: CodeName, message: string): Ending {
  return described({ code: NAMES.indexOf(name), message });
}

export function mayBeDeadline({ status }: Ending): boolean {
  return ['Canceled', 'DeadlineExceeded'].includes(NAMES[status?.code ?? 0] ?? '');
}

/** Undefined if the trailers hold no status. */
export function endingFrom(trailers: Headers): Ending | undefined {
  const code = headerOf(trailers, 'grpc-status') ?? '';
  if (!/^\d{1,9}$/.test(code)) return undefined;
  const rest = without(trailers, ['grpc-status', 'grpc-message']);
  if (Number(code) === 0) return { error: END_OF_STREAM, trailers: unlessEmpty(rest) };

  const status = { code: Number(code), message: unescape(headerOf(trailers, 'grpc-message') ?? '') };
  const packed = Buffer.from(headerOf(trailers, DETAILS) ?? '', 'base64');
  const details = contentsOf(packed, 3).map((any) => ({
    type_url: contentsOf(any, 1)[0]?.toString() ?? '',
    value: contentsOf(any, 2)[0]?.toString('base64') ?? '',
  }));
  // Details that would not be packed to the same bytes again stay a trailer.
  return details.length > 0 && pack({ ...status, details }).equals(packed)
    ? { ...described({ ...status, details }), trailers: unlessEmpty(without(rest, [DETAILS])) }
    : { ...described(status), trailers: unlessEmpty(rest) };
}

export function trailersFor({ error = END_OF_STREAM, status, trailers }: Ending): Headers {
  if (!status && error === END_OF_STREAM) return { 'grpc-status': '0', ...trailers };
  const { code = NAMES.indexOf('Unknown'), message = status ? '' : error, details } = status ?? {};
  return {
    'grpc-status': String(code),
    ...(message !== '' && { 'grpc-message': escape(message) }),
    ...(details?.length && {
      [DETAILS]: pack({ code, message, details }).toString('base64').replace(/=+$/, ''),
    }),
    ...trailers,
  };
}

function described(status: Status & { code: number; message: string }): Ending {
  const name = NAMES[status.code] ?? `Code(${status.code})`;
  return { error: `rpc error: code = ${name} desc = ${status.message}`, status };
}

/** As a google.rpc.Status. */
function pack({ code = 0, message = '', details }: Status): Buffer {
  const unlessDefault = (number: number, value: string | Buffer) =>
    value.length > 0 ? [encodeField(number, value)] : [];
  const anys = (details ?? []).map(({ type_url = '', value = '' }) =>
    Buffer.concat([...unlessDefault(1, type_url), ...unlessDefault(2, Buffer.from(value, 'base64'))]),
  );
  return Buffer.concat([
    encodeField(1, code),
    ...unlessDefault(2, message),
    ...anys.map((any) => encodeField(3, any)),
  ]);
}

/** HTTP/2 allows no space at either end of a value. */
function escape(message: string): string {
  return message.toWellFormed().replace(/[^ -$&-~]+|^ | $/g, encodeURIComponent);
}

function unescape(value: string): string {
  const bytes = value.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(bytes, 'latin1').toString();
}
