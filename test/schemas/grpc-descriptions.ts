import type { Descriptions } from './descriptions';
import { OF_EXCHANGE } from './traffic-descriptions';

export const GRPC: Descriptions = {
  ...OF_EXCHANGE,
  '': 'One message of a gRPC call, or its failure.',
  method: 'The full method, such as "/pkg.Service/Method".',
  event:
    'The step: "request" and "response" of a unary call; "open", "send", "close", "accept" and "recv" on a stream; or "error".',
  message_type: "The full name of the payload's protobuf message.",
  payload: 'The message, as protobuf JSON.',
  error: 'The text of the error. "EOF" with no "status" is the plain end of a stream.',
  status: 'The gRPC status of an error: its "code" and "message".',
  'status.code': 'The gRPC status code.',
  'status.message': 'The text of the status.',
  'status.details': 'The details of the status, each a protobuf Any.',
  'status.details[].type_url': "The detail's type.",
  'status.details[].value': "The detail's bytes, in base64.",
  base64: 'The message as bytes, where there is no schema or JSON would lose something.',
  schema: "The method's descriptors in base64, as the upstream gave them by reflection.",
  trailers: 'The metadata that the server sent with its status.',
  'trailers.*': 'Its value, or a list of them.',
  by: '"client": the program cancelled the call or its deadline passed, so this error is not served.',
};
