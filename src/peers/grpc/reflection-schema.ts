import { create } from '@bufbuild/protobuf';
import {
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as FieldType,
  FileDescriptorProtoSchema,
  type FileDescriptorProto,
} from '@bufbuild/protobuf/wkt';
import { Schema, type Method } from './schema';

const PACKAGES = ['grpc.reflection.v1', 'grpc.reflection.v1alpha'];

/** The newer first. */
export const REFLECTION_METHODS = PACKAGES.map((name) => `/${name}.ServerReflection/ServerReflectionInfo`);

let schema: Schema | undefined;

/** For a program that uses reflection itself. */
export function reflectionMethod(path: string): Method | undefined {
  return REFLECTION_METHODS.includes(path)
    ? (schema ??= new Schema(PACKAGES.map(fileOf))).method(path)
    : undefined;
}

/** The response has no fields here, so that its descriptors take one line of a fixture, as bytes. */
function fileOf(pkg: string): FileDescriptorProto {
  const text = (name: string, number: number, oneofIndex?: number) => ({
    name,
    jsonName: name,
    number,
    oneofIndex,
    label: Label.OPTIONAL,
    type: FieldType.STRING,
  });
  const request = {
    name: 'ServerReflectionRequest',
    oneofDecl: [{ name: 'message_request' }],
    field: [
      text('host', 1),
      text('file_by_filename', 3, 0),
      text('file_containing_symbol', 4, 0),
      text('all_extension_numbers_of_type', 6, 0),
      text('list_services', 7, 0),
    ],
  };
  const method = {
    name: 'ServerReflectionInfo',
    inputType: `.${pkg}.ServerReflectionRequest`,
    outputType: `.${pkg}.ServerReflectionResponse`,
    clientStreaming: true,
    serverStreaming: true,
  };
  return create(FileDescriptorProtoSchema, {
    name: `${pkg}.proto`,
    package: pkg,
    syntax: 'proto3',
    messageType: [request, { name: 'ServerReflectionResponse' }],
    service: [{ name: 'ServerReflection', method: [method] }],
  });
}
