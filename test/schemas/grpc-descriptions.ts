import type { Descriptions } from './descriptions';
import { OF_EXCHANGE } from './traffic-descriptions';

export const GRPC: Descriptions = {
  ...OF_EXCHANGE,
  '': 'One message of a gRPC call, or its failure.',
  method: 'The full method, such as "/pkg.Service/Method".',
  event: 'The step: "request" and "response" of a unary call, "send" and "recv" on a stream, or "error".',
  message_type: "The full name of the payload's protobuf message.",
  payload: 'The message, as protobuf JSON.',
  error: "The text of the call's error.",
  status: 'The gRPC status of an error: its "code" and "message".',
  'status.code': 'The gRPC status code.',
  'status.message': 'The text of the status.',
  base64: 'The message as bytes, where there is no schema.',
};
