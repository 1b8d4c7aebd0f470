import { create, createFileRegistry, fromBinary, type FileRegistry } from '@bufbuild/protobuf';
import * as wkt from '@bufbuild/protobuf/wkt';
import type { FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import { Codec } from './codec';

/** Always at hand, each after those that it imports. */
export const WELL_KNOWN: readonly FileDescriptorProto[] = [
  wkt.file_google_protobuf_any,
  wkt.file_google_protobuf_duration,
  wkt.file_google_protobuf_empty,
  wkt.file_google_protobuf_field_mask,
  wkt.file_google_protobuf_source_context,
  wkt.file_google_protobuf_struct,
  wkt.file_google_protobuf_timestamp,
  wkt.file_google_protobuf_wrappers,
  wkt.file_google_protobuf_type,
  wkt.file_google_protobuf_api,
  wkt.file_google_protobuf_descriptor,
].map(({ proto }) => proto);

export interface Method {
  request: Codec;
  response: Codec;
  clientStreams: boolean;
  serverStreams: boolean;
}

export class Schema {
  private readonly registry: FileRegistry;

  /** Each file comes after those that it takes types from. */
  constructor(files: readonly FileDescriptorProto[]) {
    const file = [...WELL_KNOWN, ...files];
    this.registry = createFileRegistry(create(wkt.FileDescriptorSetSchema, { file }));
  }

  /** From an event's `schema`. */
  static unpack(base64: string): Schema {
    return new Schema(fromBinary(wkt.FileDescriptorSetSchema, Buffer.from(base64, 'base64')).file);
  }

  /** `path` is such as `/pkg.Service/Method`. */
  method(path: string): Method | undefined {
    const { service, name } = partsOf(path);
    const method = this.registry.getService(service)?.methods.find((each) => each.name === name);
    return (
      method && {
        request: new Codec(method.input, this.registry),
        response: new Codec(method.output, this.registry),
        clientStreams: method.proto.clientStreaming,
        serverStreams: method.proto.serverStreaming,
      }
    );
  }
}

export function partsOf(path: string): { service: string; name: string } {
  const [service = '', name = ''] = path.split('/').slice(-2);
  return { service, name };
}
